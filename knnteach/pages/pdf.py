"""Print pages as PDF files through the teacher's own Edge, Chrome or Chromium.

A browser takes longer to start than to print, so it stays open and takes commands in the DevTools
protocol. They go through pipes, since any user of the computer could connect to a port.
"""

import base64
import json
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Timer
from typing import Any, BinaryIO

import psutil

TIME_LIMIT = 120  # seconds for one command
WINDOWS_FOLDERS = ["PROGRAMFILES(X86)", "PROGRAMFILES", "LOCALAPPDATA"]
ON_WINDOWS = ["Microsoft/Edge/Application/msedge.exe", "Google/Chrome/Application/chrome.exe"]
ON_WINDOWS += ["Chromium/Application/chrome.exe"]
ON_MACOS = ["Microsoft Edge", "Google Chrome", "Chromium"]  # not a message
ON_PATH = ["microsoft-edge", "google-chrome", "google-chrome-stable", "chromium"]
ON_PATH += ["chromium-browser", "msedge", "chrome"]
OPTIONS = [
    "--headless",
    "--disable-gpu",
    "--no-first-run",
    "--disable-extensions",
    "--remote-debugging-pipe",
    "--edge-skip-compat-layer-relaunch",  # or Edge may start itself again, without the pipes
    "--use-mock-keychain",  # or macOS asks for a password
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND",  # not a message
]
PRINT_SETTINGS = {"preferCSSPageSize": True, "printBackground": True}
LOADED = "document.readyState == 'complete' || new Promise(done => onload = done)"  # not a message


def find_browser() -> str | None:
    folders = filter(None, map(os.environ.get, WINDOWS_FOLDERS))
    places = [f"{folder}/{program}" for folder in folders for program in ON_WINDOWS]
    for folder in "/Applications", os.path.expanduser("~/Applications"):
        places += [f"{folder}/{name}.app/Contents/MacOS/{name}" for name in ON_MACOS]
    return next(filter(None, map(shutil.which, [*places, *ON_PATH])), None)


class Browser:
    """A browser that starts for the first page, and again after a page that fails."""

    def __init__(self, program: str) -> None:
        self._program, self._session, self._stack = program, "", ExitStack()

    def printed(self, page: bytes) -> bytes | None:
        """Return a page as a PDF file, or None if the browser fails or takes too long."""
        try:
            if not self._session:
                self._start()
            html = self._scratch / "report.html"
            html.write_bytes(page)
            self._call("Page.navigate", url=html.as_uri())  # not a message
            self._call("Runtime.evaluate", expression=LOADED, awaitPromise=True)  # not a message
            pdf = self._call("Page.printToPDF", **PRINT_SETTINGS)  # not a message
            return base64.b64decode(pdf["data"])
        except OSError:
            self.close()
            return None

    def close(self) -> None:
        self._session = ""
        self._stack.close()

    def _start(self) -> None:
        until_closed = self._stack.enter_context
        scratch = TemporaryDirectory(prefix="knnlab-", ignore_cleanup_errors=True)
        self._scratch = Path(until_closed(scratch))
        command = [self._program, *OPTIONS, f"--user-data-dir={self._scratch / 'profile'}"]
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            command.append("--no-sandbox")  # it refuses to start as root with one
        (its_input, commands), (replies, its_output) = os.pipe(), os.pipe()
        self._commands = until_closed(os.fdopen(commands, "wb", buffering=0))
        self._replies = _messages(until_closed(os.fdopen(replies, "rb", buffering=0)))
        with os.fdopen(its_input, "rb"), os.fdopen(its_output, "wb"):  # to close our copies
            self._process = _launch(command, its_input, its_output)
        self._stack.callback(self._quit)
        tab = self._call("Target.createTarget", url="about:blank")  # not a message
        attached = self._call("Target.attachToTarget", **tab, flatten=True)  # not a message
        self._session = attached["sessionId"]

    def _call(self, method: str, **parameters: Any) -> dict[str, Any]:
        """Send a command, and return its result or raise OSError."""
        command = {"id": 1, "method": method, "params": parameters, "sessionId": self._session}
        self._commands.write(json.dumps(command).encode() + b"\0")
        timer = Timer(TIME_LIMIT, self._kill)
        timer.start()
        try:
            reply = next((one for one in self._replies if "id" in one), {})  # events have no id
        finally:
            timer.cancel()
        if "result" not in reply or reply["result"].get("errorText"):
            raise OSError(reply)
        return reply["result"]

    def _quit(self) -> None:
        self._commands.close()  # at which a browser ends, and removes its temporary files
        try:
            self._process.wait(TIME_LIMIT)
        except subprocess.TimeoutExpired:
            self._kill()

    def _kill(self) -> None:
        with suppress(psutil.Error):
            for child in psutil.Process(self._process.pid).children(recursive=True):
                with suppress(psutil.Error):
                    child.kill()
        self._process.kill()
        self._process.wait()


def _launch(command: list[str], its_input: int, its_output: int) -> subprocess.Popen:
    """Give a browser its pipes: by handle on Windows, and elsewhere as descriptors 3 and 4."""
    nowhere = subprocess.DEVNULL
    if sys.platform == "win32":
        import msvcrt

        handles = [msvcrt.get_osfhandle(one) for one in (its_input, its_output)]
        for handle in handles:
            os.set_handle_inheritable(handle, True)
        command = [*command, f"--remote-debugging-io-pipes={handles[0]},{handles[1]}"]
        startup = subprocess.STARTUPINFO(lpAttributeList={"handle_list": handles})
        return subprocess.Popen(command, stdout=nowhere, stderr=nowhere, startupinfo=startup)
    shell = ["/bin/sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null', "sh"]  # not a message
    return subprocess.Popen([*shell, *command], stdin=its_input, stdout=its_output, stderr=nowhere)


def _messages(pipe: BinaryIO) -> Iterator[dict[str, Any]]:
    """Yield the browser's messages until it ends. Each is JSON, and ends with a zero byte."""
    waiting = bytearray()
    while chunk := pipe.read(2**16):
        waiting += chunk
        if b"\0" in chunk:
            *whole, waiting = waiting.split(b"\0")
            yield from map(json.loads, whole)
