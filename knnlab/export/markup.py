"""Turn a notebook's Markdown and HTML into HTML that refers to nothing outside itself."""

import re
from base64 import b64encode
from collections.abc import Mapping
from dataclasses import dataclass, field
from html import escape
from html.parser import HTMLParser
from io import StringIO
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

import mistune
from markupsafe import Markup

from knnlab.export.formulas import FORMULA, block_tex, inline_tex, mathml
from knnlab.messages import sentences, tr

PICTURES = {
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".gif": "image/gif",
    ".webp": "image/webp",
    ".bmp": "image/bmp",
    ".svg": "image/svg+xml",
}
# Elements that are left out, since the page's security policy blocks them or they can redirect.
UNSEEN = ["script", "link", "meta", "base"]
PLAYERS = ["iframe", "object", "embed", "audio", "video"]
LINKS = ("#", "http://", "https://", "mailto:")
VOID = {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "wbr"}
HEADING = re.compile(r"<(h[1-6])(?![^>]* id=)([^>]*)>(?=(.{0,2000}?)</\1>)", re.DOTALL)
# To Markdown, a space ends an address. People name their pictures with spaces all the same.
SPACED_IMAGE = (  # not a message
    r'!\[(?P<alt>[^][\n]*)\]\((?P<address>[^\s()<"]+ (?:[^\n()"]|\([^\n()]*\))*\.\w+)\)'
)
# In "if a<b and c>d", a tag that nothing closes would hide words from the teacher who marks them.
NO_TAG = r"(?i:<(?!(?:br|hr)\b)(?P<tag>[a-z]\w*+)(?=[^<>=:@]*+>)(?![\s\S]{0,5000}?</(?P=tag)\b))"
INLINE_PICTURE = re.compile(r";base64,[\w+/=]+")
MOST_FORMATTED = 1_000_000  # characters of Markdown and code, each of which takes 100 bytes or more
PLACEHOLDER = re.compile("\ue000(\\d+)\ue001")  # private-use characters around a formula's number

Bundle = Mapping[str, str]  # one thing in several forms, by media type
Formulas = list[re.Match[str]]

read_markdown = mistune.create_markdown(
    # Addresses are left as they are, attachment: among them, for the Renderer to judge.
    renderer=mistune.HTMLRenderer(escape=False, allow_harmful_protocols=True),
    plugins=["strikethrough", "table", "url", "task_lists"],
)


def _spaced_image(_: Any, found: re.Match[str], state: Any) -> int:
    alt = [{"type": "text", "raw": found["alt"]}]
    state.append_token({"type": "image", "children": alt, "attrs": {"url": found["address"]}})
    return found.end()


def _as_text(_: Any, found: re.Match[str], state: Any) -> int:
    state.append_token({"type": "text", "raw": found[0]})
    return found.end()


read_markdown.inline.register("spaced_image", SPACED_IMAGE, _spaced_image, before="link")
read_markdown.inline.register("no_tag", NO_TAG, _as_text, before="inline_html")


def data_url(media_type: str, contents: bytes) -> str:
    """Return an address that holds the file itself."""
    return f"data:{media_type};base64,{b64encode(contents).decode()}"


def stored_picture(bundle: Bundle) -> str | None:
    """Return the picture in an output or an attachment as a data URL, if it has one."""
    for media_type in PICTURES.values():
        if media_type in bundle:
            stored = bundle[media_type]
            if "<" in stored:  # SVG may be stored as text. The rest is base64
                return data_url(media_type, stored.encode(errors="replace"))
            return f"data:{media_type};base64,{''.join(stored.split())}"
    return None


@dataclass
class Renderer:
    """Converts the text of one notebook, and notes whatever it can't show."""

    folder: Path
    widgets: Mapping[Any, Any]  # the state of each, if the notebook saved that
    notes: list[str] = field(default_factory=list)
    room: int = MOST_FORMATTED
    deepest: float = float("inf")  # HTML that is nested deeper raises RecursionError

    def takes(self, text: str) -> bool:
        """Count a text against the limit, pictures aside, unless it would pass the limit."""
        length = len(INLINE_PICTURE.sub("", text))
        if length > self.room:
            note = tr("Markdown and code past {n:,} characters are left plain.", n=MOST_FORMATTED)
            self.notes.append(note)
            return False
        self.room -= length
        return True

    def markdown(self, text: str, attachments: Mapping[str, Bundle] | None = None) -> Markup:
        """Return Markdown as HTML, with its formulas drawn and its pictures embedded."""
        if not self.takes(text):
            return Markup("<pre>{}</pre>").format(text)
        formulas: Formulas = []

        def set_aside(found: re.Match[str]) -> str:
            if not (block_tex(found) or inline_tex(found)):
                return found[0]
            formulas.append(found)
            return f"\ue000{len(formulas) - 1}\ue001"

        text = FORMULA.sub(set_aside, text.replace("\ue000", ""))
        html = SelfContained(self, attachments or {}, formulas).of(str(read_markdown(text)))
        # What is left stands in code or in an attribute, and is shown as it was typed.
        html = PLACEHOLDER.sub(lambda at: Markup.escape(formulas[int(at[1])][0]), html)
        return Markup(html.strip())

    def html(self, html: str) -> Markup:
        """Return an HTML output without its scripts, and with its pictures embedded."""
        return Markup(SelfContained(self, {}, None).of(html))

    def stand_in(self, shown: str, note: str) -> Markup:
        """Return what takes the place of something that is left out, and note why."""
        self.notes.append(note)
        return Markup('<span class="missing">{}</span>').format(shown)  # not a message

    def drawn(self, found: re.Match[str]) -> str:
        try:
            return mathml(block_tex(found) or inline_tex(found) or "", bool(block_tex(found)))
        except ValueError:
            self.notes.append(
                tr("The formula {tex} has a mistake, so it is shown as typed.", tex=found[0])
            )
            return Markup.escape(found[0])

    def picture(self, address: str, attachments: Mapping[str, Bundle]) -> str:
        if address.startswith("data:"):
            return address
        if address.startswith("attachment:"):
            name = unquote(address.removeprefix("attachment:"))
            by_name = {unquote(key): bundle for key, bundle in attachments.items()}
            picture = stored_picture(by_name.get(name, {}))
            if picture is None:
                raise ValueError(tr("Its cell has no such attachment. Paste the picture in again."))
            return picture
        parts = urlsplit(address)
        path = Path(unquote(parts.path).replace("\\", "/"))
        if parts.scheme or parts.netloc or path.anchor:
            raise ValueError(tr("Save it beside the notebook, and give its file name alone."))
        if path.suffix.lower() not in PICTURES:
            raise ValueError(tr("Save it as a PNG or JPEG file."))
        path = self.folder / path
        try:
            return data_url(PICTURES[path.suffix.lower()], self.read(path))
        except FileNotFoundError as error:
            raise ValueError(tr("No such file or directory: {path}", path=path)) from error
        except OSError as error:
            raise ValueError(f"{error.strerror}: {path}") from error

    def tidied(self, html: str) -> str:
        """Return HTML as it is to be parsed. A subclass may distrust it."""
        return html

    def read(self, path: Path) -> bytes:
        return path.read_bytes()


class SelfContained(HTMLParser):
    """Rewrites HTML tag by tag. A tree would take over a hundred times a large table's size."""

    def __init__(
        self, renderer: Renderer, attachments: Mapping[str, Bundle], formulas: Formulas | None
    ) -> None:
        """Only Markdown has `formulas`. JupyterLab ignores the styles in it, and so do we."""
        super().__init__()
        self.renderer, self.attachments, self.formulas = renderer, attachments, formulas
        self.unseen = [*UNSEEN, *PLAYERS] if formulas is None else [*UNSEEN, *PLAYERS, "style"]
        self.out = StringIO()
        self.open = [("", "", True)]  # each open element's name, its end tag, and if it is shown

    def of(self, html: str) -> str:
        self.feed(self.renderer.tidied(html))
        self.close()
        while self.open[1:]:  # so that no cell can swallow the next
            self.handle_endtag(self.open[-1][0])
        return HEADING.sub(_with_id, self.out.getvalue())

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        values, shown = {name: value or "" for name, value in attrs}, self.open[-1][2]
        if shown and tag in PLAYERS:
            note = tr("The page can't hold <{tag}> elements, so they are left out.", tag=tag)
            self.renderer.notes.append(note)
        shown = shown and tag not in self.unseen
        # The file that a link leads to won't travel with the page.
        to_file = tag == "a" and not values.get("href", "#").startswith(LINKS)
        written = shown and not to_file
        if written:
            self.out.write(self._image(values) if tag == "img" else _start_tag(tag, values))
        if tag not in VOID:
            self.open.append((tag, f"</{tag}>" if written else "", shown))
        if len(self.open) > self.renderer.deepest:
            raise RecursionError

    def handle_endtag(self, tag: str) -> None:
        if any(tag == name for name, _, _ in reversed(self.open)):
            name = None
            while name != tag:
                name, end_tag, _ = self.open.pop()
                self.out.write(end_tag)

    def handle_data(self, data: str) -> None:
        tag, _, shown = self.open[-1]
        text = data if tag == "style" else escape(data, quote=False)
        formulas = self.formulas
        if shown and formulas and not any(name in ("code", "pre") for name, _, _ in self.open):
            text = PLACEHOLDER.sub(lambda at: self.renderer.drawn(formulas[int(at[1])]), text)
        self.out.write(text if shown else "")

    def _image(self, values: dict[str, str]) -> str:
        name = unquote(address := values.get("src", ""))
        try:
            picture = self.renderer.picture(address, self.attachments)
        except ValueError as error:
            note = sentences(tr("The picture {name} is left out.", name=name), str(error))
            return self.renderer.stand_in(tr("Missing picture: {name}", name=name), note)
        return _start_tag("img", {**values, "src": picture})


def _start_tag(tag: str, values: Mapping[str, str]) -> str:
    return "<" + tag + "".join(f' {name}="{escape(value)}"' for name, value in values.items()) + ">"


def _with_id(heading: re.Match[str]) -> str:
    """Return a heading's start tag, with the id by which JupyterLab links to it."""
    tag, attributes, inside = heading.groups()
    name = Markup(inside).striptags().replace(" ", "-")
    return f'<{tag} id="{escape(name)}"{attributes}>'  # not a message
