"""Runs a command as a person does, with standard output and standard error on one terminal."""

import fcntl
import os
import pty
import struct
import subprocess
import termios


def drain(terminal):
    """All that is written to a terminal until its other end is closed."""
    data = b""
    with open(terminal, "rb", buffering=0) as stream:
        try:
            while piece := stream.read(65536):
                data += piece
        except OSError:
            pass
    return data.decode()


def on_terminal(case, *command, env=None, columns=120, status=0):
    """What COMMAND shows, with no colour unless ENV asks for it, when run in CASE's directory."""
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 50, columns, 0, 0))
    env = {**os.environ, "TERM": "xterm", "NO_COLOR": "1", **(env or {})}
    with subprocess.Popen([str(word) for word in command], cwd=case.dir, env=env,
                          stdin=subprocess.DEVNULL, stdout=theirs, stderr=theirs) as process:
        os.close(theirs)
        shown = drain(ours).replace("\r\n", "\n")
    case.assertEqual(process.returncode, status, f"{command}\n{shown}")
    return shown
