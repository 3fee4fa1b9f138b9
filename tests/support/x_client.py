"""Another program on the test's X display: it drags files onto a window, or pastes.

    python x_client.py drop WINDOW PATH ...
    python x_client.py paste

It is a process of its own because Xlib blocks while it waits, and exits on an error.
"""

import ctypes
import sys
from ctypes import byref, c_char_p, c_long, c_void_p
from pathlib import Path

SELECTION_REQUEST, SELECTION_NOTIFY, CLIENT_MESSAGE = 30, 31, 33
XDND_VERSION = 5
Event = c_long * 24  # its kind, three fields that the server fills in, and then a long for each of its own

x11 = ctypes.CDLL("libX11.so.6")
x11.XOpenDisplay.restype = c_void_p


class Client:
    def __init__(self):
        self._display = c_void_p(x11.XOpenDisplay(None))
        self._window = self._call("XCreateSimpleWindow", self._call("XDefaultRootWindow"), 0, 0, 1, 1, 0, 0, 0)

    def drop(self, target, paths):
        """Speaks XDND as a file manager does, and returns once the target has taken the files."""
        uris, copy = self._atom("text/uri-list"), self._atom("XdndActionCopy")
        self._call("XSetSelectionOwner", self._atom("XdndSelection"), self._window, 0)
        self._tell(target, "XdndEnter", XDND_VERSION << 24, uris)
        self._tell(target, "XdndPosition", 0, 400 << 16 | 300, 0, copy)
        self._await(CLIENT_MESSAGE)  # XdndStatus
        self._tell(target, "XdndDrop")
        _, requestor, selection, kind, place, time = self._await(SELECTION_REQUEST)[:6]
        data = "".join(f"{path.as_uri()}\r\n" for path in paths).encode()
        self._call("XChangeProperty", requestor, place, kind, 8, 0, data, len(data))
        self._send(SELECTION_NOTIFY, requestor, selection, kind, place, time)
        self._await(CLIENT_MESSAGE)  # XdndFinished

    def paste(self):
        clipboard, text = self._atom("CLIPBOARD"), c_char_p()
        self._call("XConvertSelection", clipboard, self._atom("UTF8_STRING"), clipboard, self._window, 0)
        self._await(SELECTION_NOTIFY)
        unused = [byref(c_long()) for _ in range(4)]
        self._call("XGetWindowProperty", self._window, clipboard, 0, 1 << 20, 0, 0, *unused, byref(text))
        return text.value or b""

    def _call(self, name, *arguments):
        return getattr(x11, name)(self._display, *(c_long(one) if isinstance(one, int) else one for one in arguments))

    def _atom(self, name):
        return self._call("XInternAtom", name.encode(), 0)

    def _send(self, kind, window, *fields):
        self._call("XSendEvent", window, 0, 0, Event(kind, 0, 0, 0, window, *fields))

    def _tell(self, window, message, *numbers):
        self._send(CLIENT_MESSAGE, window, self._atom(message), 32, self._window, *numbers)

    def _await(self, kind):
        event = Event()
        while event[0] & 0xFF != kind:
            self._call("XNextEvent", event)
        return event[4:]


if __name__ == "__main__":
    if sys.argv[1] == "drop":
        Client().drop(int(sys.argv[2]), map(Path, sys.argv[3:]))
    else:
        sys.stdout.buffer.write(Client().paste())
