"""Headless Chromium, and a JupyterLab on loopback to use it on."""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from importlib.util import find_spec
from urllib.parse import quote

import pytest

PATIENCE = 180  # seconds
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
OFFLINE = ["--LabApp.news_url=None", "--LabApp.extension_manager=readonly"]
OFFLINE += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
IDLE = """() => {
    const session = window.jupyterapp?.shell.currentWidget?.sessionContext;
    return session?.session?.kernel?.status === "idle";
}"""


@contextmanager
def chromium():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not (path and find_spec("playwright")):
        stop = pytest.fail if os.environ.get("KNNLAB_NEED_BROWSER") else pytest.skip
        stop("needs playwright (pip install -e '.[dev]'), and chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


def jupyter_environment(home):
    """Return environment variables that keep Jupyter's settings in a folder of their own."""
    folders = {f"JUPYTER_{kind}_DIR": str(home / kind) for kind in ("CONFIG", "DATA", "RUNTIME")}
    return os.environ | folders | {"IPYTHONDIR": str(home / "ipython")}


@contextmanager
def jupyterlab(browser, folder, home, program="jupyterlab"):
    """Serve the folder, and yield a function that opens one of its notebooks in a new page."""
    command = [sys.executable, "-m", program, "--no-browser", "--allow-root", *OFFLINE]
    command += ["--ip=127.0.0.1", "--port=0", "--expose-app-in-browser"]
    server = subprocess.Popen(command, cwd=folder, env=jupyter_environment(home))

    def open_notebook(name):
        page = browser.new_page(viewport={"width": 1400, "height": 1000})
        page.set_default_timeout(PATIENCE * 1000)
        route = "doc/tree" if program == "jupyterlab" else "notebooks"
        page.goto(f"{about['url']}{route}/{quote(name)}?token={about['token']}")
        page.wait_for_function(IDLE)
        return page

    try:
        # The server writes its address to a .json file, and then an .html file beside it.
        deadline = time.monotonic() + PATIENCE
        while not list(home.glob("RUNTIME/jpserver-*.html")):
            assert server.poll() is None and time.monotonic() < deadline, "JupyterLab didn't start"
            time.sleep(0.2)
        about = json.loads(next(home.glob("RUNTIME/jpserver-*.json")).read_bytes())
        yield open_notebook
    finally:
        server.terminate()
        server.wait(PATIENCE)
