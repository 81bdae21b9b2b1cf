"""Serve the screen to this computer alone, behind Jupyter Server's token, XSRF and host checks.

Only Jupyter's handlers are used, not its application. So no kernel, terminal or file is on offer,
and no Jupyter configuration is read.
"""

import asyncio
import secrets
import webbrowser
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from typing import Any

import msgspec
from jinja2 import ChoiceLoader, PackageLoader
from jupyter_server.auth import IdentityProvider
from jupyter_server.base.handlers import JupyterHandler
from tornado import httpserver, netutil, web

from knnlab.messages import tr
from knnteach import pages
from knnteach.record.model import digest
from knnteach.screen.marking import Change, Marking

HOST = "127.0.0.1"
POLICY = (  # not a message
    "default-src 'none'; script-src 'nonce-{0}'; style-src 'nonce-{0}'; img-src data:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
TEMPLATES = pages.TEMPLATES.overlay(
    loader=ChoiceLoader([PackageLoader(__package__), PackageLoader(pages.__name__)])
)


class ScreenHandler(JupyterHandler):
    """Answers every request. An error is plain text, which the page shows as it is."""

    def set_default_headers(self) -> None:
        super().set_default_headers()
        self.nonce = secrets.token_hex(16)
        self.set_header("Content-Security-Policy", POLICY.format(self.nonce))
        self.set_header("Cache-Control", "no-store")

    def get_login_url(self) -> str:
        raise web.HTTPError(403)  # there is no page for logging in

    def log_exception(self, *details: Any) -> None:
        pass  # the page shows it

    def write_error(self, status_code: int, **details: Any) -> None:
        error = details["exc_info"][1]
        is_refusal = isinstance(error, web.HTTPError)
        self.set_header("Content-Type", "text/plain; charset=utf-8")  # not a message
        self.finish(
            tr("Open the address that `knnlab mark` printed.") if is_refusal else str(error)
        )


class PageHandler(ScreenHandler):
    @web.authenticated
    def get(self) -> None:
        page = TEMPLATES.get_template("screen.html").render(
            title=self.settings["marking"].source.translated.title,
            hide_names=self.settings["hide_names"],
            nonce=self.nonce,
            xsrf=self.xsrf_token.decode(),
        )
        self.write(page.encode(errors="replace"))


class MarksHandler(ScreenHandler):
    @web.authenticated
    def get(self) -> None:
        self.write({"questions": self.settings["marking"].questions()})

    @web.authenticated
    def post(self) -> None:
        changes = msgspec.json.decode(self.request.body, type=dict[str, Change])
        self.write(self.settings["marking"].save(changes))


class WorkHandler(ScreenHandler):
    @web.authenticated
    def get(self, key: str) -> None:
        self.write(self.settings["marking"].work(key))


class FinishHandler(ScreenHandler):
    @web.authenticated
    async def post(self) -> None:
        await self.finish({})
        self.settings["finished"].set()


async def serve(marking: Marking, hide_names: bool, opens_browser: bool) -> None:
    """Print the screen's address, and serve it until the teacher finishes."""
    # A folder keeps its address, so a page that holds unsaved marks finds it again, and no other.
    name = digest(ascii(marking.path.resolve()), 8)
    try:
        sockets = netutil.bind_sockets(20_000 + int(name, 16) % 10_000, HOST)
    except OSError:
        sockets = netutil.bind_sockets(0, HOST)
    token, finished = secrets.token_hex(24), asyncio.Event()
    routes = {"": PageHandler, "marks": MarksHandler, r"work/(\w+)": WorkHandler}
    routes |= {"finish": FinishHandler}
    application = web.Application(
        [(f"/{name}/{path}", handler) for path, handler in routes.items()],
        default_handler_class=ScreenHandler,
        identity_provider=IdentityProvider(token=token),
        cookie_secret=secrets.token_bytes(32),
        allow_unauthenticated_access=False,
        log_function=lambda handler: None,
        marking=marking,
        hide_names=hide_names,
        finished=finished,
    )
    server = httpserver.HTTPServer(application)
    server.add_sockets(sockets)
    address = f"http://{HOST}:{sockets[0].getsockname()[1]}/{name}/?token={token}"
    print(tr("The marking screen is at {address}", address=address))
    print(tr("Keep this window open. To stop, choose Finish there, or press Ctrl+C."), flush=True)
    with TemporaryDirectory(ignore_cleanup_errors=True) as private:
        if opens_browser:  # through a file, as other users can read a browser's command line
            link = Path(private, "mark.html")
            page = f'<meta http-equiv="refresh" content="0;url={address}">'  # not a message
            link.write_text(page, encoding="ascii")
            Thread(target=webbrowser.open, args=[link.as_uri()], daemon=True).start()
        try:
            await finished.wait()
        finally:
            server.stop()
            await server.close_all_connections()
