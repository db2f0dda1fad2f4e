"""Headless Chromium, driven through ChromeDriver's WebDriver protocol on loopback."""

import base64
import http.client
import json
import os
import re
import shutil
import subprocess

ENTER, ESCAPE, TAB, END, HOME = "\ue007", "\ue00c", "\ue004", "\ue010", "\ue011"
LEFT, UP, RIGHT, DOWN = "\ue012", "\ue013", "\ue014", "\ue015"
FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
         "--disable-background-networking", "--disable-component-update", "--disable-sync",
         "--window-size=1400,1000"]


class Browser:
    """One window, whose profile lives under DIRECTORY.  Call close() when done."""

    def __init__(self, directory):
        self.driver = subprocess.Popen(["chromedriver", "--port=0"], stdout=subprocess.PIPE,
                                       stderr=subprocess.DEVNULL, text=True)
        started = (re.search(r"successfully on port (\d+)", line) for line in self.driver.stdout)
        self.port = int(next(filter(None, started))[1])
        self.session = ""
        flags = [*FLAGS, f"--user-data-dir={directory}/chromium"]
        if os.geteuid() == 0:
            flags.append("--no-sandbox")
        wanted = {"goog:chromeOptions": {"binary": shutil.which("chromium"), "args": flags},
                  "goog:loggingPrefs": {"browser": "ALL"}}
        try:
            self.session = "/" + self.send("", capabilities={"alwaysMatch": wanted})["sessionId"]
        finally:
            if not self.session:
                self.close()

    def close(self):
        try:
            if self.session:
                self.send("", "DELETE")
        finally:
            self.driver.terminate()
            self.driver.wait()
            self.driver.stdout.close()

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
        self.send("/url", url=path.as_uri() + fragment)
        self.settle()

    def evaluate(self, expression, *arguments):
        return self.send("/execute/sync", script=f"return {expression}", args=arguments)

    def settle(self):
        """Wait until the page has drawn what the last action asked for."""
        self.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")

    def texts(self, selector):
        return self.evaluate("[...document.querySelectorAll(arguments[0])].map(e => e.textContent)",
                             selector)

    def text(self, selector):
        return self.texts(selector)[0]

    def click(self, selector, index=0):
        found = self.send("/elements", using="css selector", value=selector)[index]
        self.send(f"/element/{next(iter(found.values()))}/click")
        self.settle()

    def act(self, kind, actions):
        self.send("/actions", actions=[{"type": kind, "id": kind, "actions": actions}])
        self.settle()

    def click_at(self, x, y, times=1):
        press = [{"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0}]
        self.act("pointer", [{"type": "pointerMove", "x": int(x), "y": int(y)}, *press * times])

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
