"""Turn a view into HTML and SVG, with the templates in web/."""

from base64 import b64encode
from io import BytesIO
from math import ceil
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, FileSystemLoader
from PIL import Image, ImageOps

from knnlab.explorers import layout
from knnlab.explorers.view import Dots, Regions, Texts
from knnlab.explorers.words import with_semicolons
from knnlab.messages import sentences, tr
from knnlab.messages.language import ENGLISH, current_language
from knnlab.plots import MARKERS, class_style

WEB = Path(__file__).with_name("web")
NARROWEST, WIDEST = 360, 550  # of a panel with another beside it
PANEL_WIDTH = 450  # of a saved picture, and until the browser says how much room there is
GLYPHS = dict(zip(MARKERS, "●■▲◆▼✚◄✖►⬟⬢", strict=True))


def address(content: bytes, kind: str) -> str:
    """Return an address that holds an image in itself."""
    return f"data:image/{kind};base64,{b64encode(content).decode()}"


def ink_address(ink: np.ndarray) -> str:
    image = Image.fromarray((255 * (1 - ink)).round().astype(np.uint8))
    file = BytesIO()
    ImageOps.scale(image, ceil(160 / max(image.size)), Image.Resampling.NEAREST).save(file, "png")
    return address(file.getvalue(), "png")


TEMPLATES = Environment(
    loader=FileSystemLoader(WEB),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.globals.update(
    layout=layout,
    address=address,
    ink_address=ink_address,
    colour=lambda label: class_style(label)["color"],
    glyph=lambda label: GLYPHS[class_style(label)["marker"]],
    NARROWEST=NARROWEST,
    PANEL_WIDTH=PANEL_WIDTH,
    zip=zip,
    tr=tr,
    # A browser chooses the shapes of Chinese characters by the language, which the page may lack.
    language=lambda: {} if current_language() == ENGLISH else {"lang": current_language()},
    sentences=sentences,
    with_semicolons=with_semicolons,
)
TEMPLATES.tests.update(
    dots=lambda mark: isinstance(mark, Dots),
    regions=lambda mark: isinstance(mark, Regions),
    texts=lambda mark: isinstance(mark, Texts),
)
MACROS = TEMPLATES.get_template("view.html").module


def draw(macro: str, *arguments: Any) -> str:
    """Return what one of the macros in web/view.html makes of its arguments."""
    return str(getattr(MACROS, macro)(*arguments))
