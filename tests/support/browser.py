"""Headless Chromium with real keys and clicks, driven over the DevTools protocol through a pipe."""

import base64
import json
import os
import select
import shutil
import subprocess
import time

CHROMIUM = shutil.which("chromium") if os.name == "posix" else None
PATIENCE = 60
_FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --remote-debugging-pipe"
)
_KEY_CODES = {"Enter": 13, " ": 32, "End": 35, "Home": 36, "ArrowLeft": 37, "ArrowRight": 39, "ArrowDown": 40}


class Browser:
    def __init__(self, folder):
        self.downloads, self.events = folder / "downloads", []
        flags = [*_FLAGS.split(), f"--user-data-dir={folder / 'profile'}", *["--no-sandbox"] * (os.geteuid() == 0)]
        # Chromium reads commands from descriptor 3, and answers on 4.
        words = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", CHROMIUM, *flags]
        self._process = subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        self._unread, self._sent, self._session = b"", 0, {}
        self.call("Browser.setDownloadBehavior", behavior="allow", downloadPath=str(self.downloads))
        target = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", **target, flatten=True)
        for domain in ("Page", "Runtime", "Network", "Log"):
            self.call(f"{domain}.enable")

    def close(self):
        self._process.stdin.close()  # at which it quits
        try:
            self._process.wait(10)
        finally:
            self._process.kill()
            self._process.stdout.close()

    def call(self, method, **params):
        self._sent += 1
        request = {"id": self._sent, "method": method, "params": params, **self._session}
        self._process.stdin.write(json.dumps(request).encode() + b"\0")
        while (message := self._receive()).get("id") != self._sent:
            self.events.append(message)
        assert "error" not in message, message
        return message["result"]

    def _receive(self):
        while b"\0" not in self._unread:
            assert select.select([self._process.stdout], [], [], PATIENCE)[0], "Chromium does not answer"
            more = self._process.stdout.read(1 << 20)
            assert more, "Chromium has quit"
            self._unread += more
        message, _, self._unread = self._unread.partition(b"\0")
        return json.loads(message)

    def resize(self, width, height, *, phone=False):
        metrics = {"width": width, "height": height, "deviceScaleFactor": 2 if phone else 1, "mobile": phone}
        self.call("Emulation.setDeviceMetricsOverride", **metrics)

    def open(self, path=None):
        """Without a path, refreshes."""
        since = len(self.events)
        self.call("Page.navigate", url=path.resolve().as_uri()) if path else self.call("Page.reload")
        while all(event["method"] != "Page.loadEventFired" for event in self.events[since:]):
            self.events.append(self._receive())

    def value(self, expression):
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def texts(self, selector):
        return self.value(f"[...document.querySelectorAll({json.dumps(selector)})].map((one) => one.textContent)")

    def wait(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline, self.complaints()
            time.sleep(0.02)

    def click(self, selector, across=0.5, drag_to=None):
        found = f"document.querySelector({json.dumps(selector)})"
        box = self.value(f"{found}.scrollIntoView({{block: 'nearest'}}), {found}.getBoundingClientRect().toJSON()")
        end = across if drag_to is None else drag_to
        for kind, share in (("mousePressed", across), ("mouseMoved", end), ("mouseReleased", end)):
            place = {"x": box["x"] + box["width"] * share, "y": box["y"] + box["height"] / 2}
            self.call("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **place)

    def press(self, *keys):
        """Named keys, or characters."""
        for key in keys:
            stroke = {"key": key, "windowsVirtualKeyCode": _KEY_CODES.get(key, 0)}
            self.call("Input.dispatchKeyEvent", type="keyDown", text=key if len(key) == 1 else "", **stroke)
            self.call("Input.dispatchKeyEvent", type="keyUp", **stroke)

    def screenshot(self):
        """A PNG's bytes."""
        return base64.b64decode(self.call("Page.captureScreenshot")["data"])

    def requests(self):
        return [one["params"]["request"]["url"] for one in self.events if one["method"] == "Network.requestWillBeSent"]

    def complaints(self):
        """Uncaught errors, and what the content security policy refused."""
        return [one for one in self.events if one["method"] in ("Runtime.exceptionThrown", "Log.entryAdded")]
