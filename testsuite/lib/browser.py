"""Headless Chromium, driven through ChromeDriver's WebDriver protocol on loopback."""

import base64
import functools
import http.client
import json
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

ENTER, ESCAPE, TAB, END, HOME = "\ue007", "\ue00c", "\ue004", "\ue010", "\ue011"
LEFT, UP, RIGHT, DOWN = "\ue012", "\ue013", "\ue014", "\ue015"
PROBES = Path(__file__).with_name("probes.js").read_text()
FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
         "--disable-background-networking", "--disable-component-update", "--disable-sync"]


# Runs ChromeDriver in a process group of its own until standard input closes, as it does however
# the test process ends.  Then it ends that group and removes the browser's files.
KEEPER = """setsid chromedriver --port=0 & exec >/dev/null
read -r _; kill -s KILL -- -$!; wait; rm -rf "$TMPDIR"
"""


@functools.cache
def shared_browser():
    """Chromium is slow to start, so the tests of one process share one."""
    return Browser()


def open_page(test, path):
    """Show PATH for TEST, which fails if the page logs an error."""
    test.need("chromium", "chromedriver")
    page = shared_browser()
    test.addCleanup(page.send, "/url", url="about:blank")
    test.addCleanup(lambda: test.assertEqual(page.errors(), []))
    page.resize(1400, 1000)
    page.prefer("light")
    page.open(path)
    return page


class Browser:
    """One window, which lasts as long as this process."""

    def __init__(self):
        directory = tempfile.mkdtemp(prefix="mcountmt-browser-")
        self.driver = subprocess.Popen(
            ["sh", "-c", KEEPER], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True,
            stderr=subprocess.DEVNULL, env={**os.environ, "TMPDIR": directory},
            start_new_session=True)
        started = (re.search(r"successfully on port (\d+)", line) for line in self.driver.stdout)
        self.port = int(next(filter(None, started))[1])
        self.session = ""
        flags = [*FLAGS, f"--user-data-dir={directory}/chromium"]
        if os.geteuid() == 0:
            flags.append("--no-sandbox")
        wanted = {"goog:chromeOptions": {"binary": shutil.which("chromium"), "args": flags},
                  "goog:loggingPrefs": {"browser": "ALL"}}
        self.session = "/" + self.send("", capabilities={"alwaysMatch": wanted})["sessionId"]

    def send(self, path, method="POST", **body):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=300)
        connection.request(method, f"/session{self.session}{path}",
                           json.dumps(body) if method == "POST" else None)
        response = connection.getresponse()
        value = json.load(response)["value"]
        connection.close()
        if response.status != 200:
            raise RuntimeError(value["message"])
        return value

    def open(self, path, fragment=""):
        self.send("/url", url="about:blank")
        self.send("/url", url=path.as_uri() + fragment)
        self.settle()

    def go(self, where):
        """WHERE is "back", "forward" or "refresh"."""
        if where == "refresh":
            self.send("/refresh")
        else:
            self.probe("traverse", {"back": -1, "forward": 1}[where])
        self.settle()

    def resize(self, width, height):
        self.send("/goog/cdp/execute", cmd="Emulation.setDeviceMetricsOverride",
                  params={"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False})

    def evaluate(self, expression, *arguments):
        return self.send("/execute/sync", script=f"return {expression}", args=arguments)

    def settle(self):
        """Wait until the page has drawn what the last action asked for."""
        self.probe("nextFrame")

    def texts(self, selector):
        return self.probe("texts", selector)

    def text(self, selector):
        return self.texts(selector)[0]

    def probe(self, name, *arguments):
        """Call a function of probes.js."""
        return self.send("/execute/sync", script=f"{PROBES}\nreturn {name}(...arguments);",
                         args=arguments)

    def box(self, selector):
        return self.probe("box", selector)

    def click(self, selector, index=0):
        found = self.send("/elements", using="css selector", value=selector)[index]
        self.send(f"/element/{next(iter(found.values()))}/click")
        self.settle()

    def act(self, kind, actions):
        self.send("/actions", actions=[{"type": kind, "id": kind, "actions": actions}])
        self.settle()

    def click_at(self, x, y, times=1):
        """WebDriver tells a double click by the time between two, which load changes.  So this says
        which click each is."""
        for count in range(1, times + 1):
            for kind in ("mousePressed", "mouseReleased"):
                self.send("/goog/cdp/execute", cmd="Input.dispatchMouseEvent", params={
                    "type": kind, "x": int(x), "y": int(y), "button": "left", "clickCount": count})
        self.settle()

    def drag(self, x, y, to_x):
        moves = [{"type": "pointerMove", "x": int(at), "y": int(y)}
                 for at in (x, (x + to_x) / 2, to_x)]
        self.act("pointer", [moves[0], {"type": "pointerDown", "button": 0}, *moves[1:],
                             {"type": "pointerUp", "button": 0}])

    def type(self, keys):
        self.act("key", [{"type": kind, "value": key} for key in keys
                         for kind in ("keyDown", "keyUp")])

    def prefer(self, scheme):
        self.send("/goog/cdp/execute", cmd="Emulation.setEmulatedMedia",
                  params={"features": [{"name": "prefers-color-scheme", "value": scheme}]})
        self.settle()

    def errors(self):
        log = self.send("/se/log", type="browser")
        return [entry["message"] for entry in log if entry["level"] == "SEVERE"]

    def screenshot(self, path):
        path.write_bytes(base64.b64decode(self.send("/screenshot", "GET")))
