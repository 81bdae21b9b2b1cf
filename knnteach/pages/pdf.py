"""Print pages as PDF files through the teacher's own Edge, Chrome or Chromium."""

import os
import shutil
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil

TIME_LIMIT = 120  # seconds for one page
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
    "--no-pdf-header-footer",
    "--print-to-pdf-no-header",  # as older versions call it
    "--use-mock-keychain",  # or macOS asks for a password
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND",  # not a message
]


def find_browser() -> str | None:
    folders = filter(None, map(os.environ.get, WINDOWS_FOLDERS))
    places = [f"{folder}/{program}" for folder in folders for program in ON_WINDOWS]
    for folder in "/Applications", os.path.expanduser("~/Applications"):
        places += [f"{folder}/{name}.app/Contents/MacOS/{name}" for name in ON_MACOS]
    return next(filter(None, map(shutil.which, [*places, *ON_PATH])), None)


def printed(page: bytes, browser: str) -> bytes | None:
    """Return a page as a PDF file, or None if the browser fails or takes too long."""
    with tempfile.TemporaryDirectory(prefix="knnlab-", ignore_cleanup_errors=True) as scratch:
        html, pdf = Path(scratch, "report.html"), Path(scratch, "report.pdf")
        html.write_bytes(page)
        command = [browser, *OPTIONS, f"--user-data-dir={scratch}/profile", f"--print-to-pdf={pdf}"]
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            command.append("--no-sandbox")  # it refuses to start as root with one
        with suppress(OSError, psutil.Error):
            _run([*command, html.as_uri()])
        content = pdf.read_bytes() if pdf.is_file() else b""
        return content if content.rstrip().endswith(b"%%EOF") else None


def _run(command: list[str]) -> None:
    nowhere = subprocess.DEVNULL
    process = subprocess.Popen(command, stdin=nowhere, stdout=nowhere, stderr=nowhere)
    try:
        process.wait(TIME_LIMIT)
    except subprocess.TimeoutExpired:
        for child in psutil.Process(process.pid).children(recursive=True):
            with suppress(psutil.Error):
                child.kill()
        process.kill()
        process.wait()
