"""Turn pictures and text bitmaps into rows of pixels, all of one size and colour."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import product
from pathlib import Path
from statistics import median_low

import numpy as np
import pandas as pd
from PIL import ExifTags, Image, ImageOps

from knnlab.datasets.dataset import PictureFormat
from knnlab.messages import about, ntr, tr
from knnlab.messages.progress import with_progress
from knnlab.reading.files import MOST_CELLS
from knnlab.reading.listing import PADDING, kind_of

FORMATS = ("PNG", "JPEG", "BMP", "GIF", "PPM", "TIFF", "WEBP")  # Pillow's PPM includes PGM
SIDEWAYS = (5, 6, 7, 8)  # the EXIF orientations that swap width and height
LONGEST_SIDE, SHRUNK_SIDE = 128, 64  # pictures longer than the first are shrunk to the second


def read_pictures(
    files: dict[str, Path], notes: list[str], like: PictureFormat | None = None
) -> tuple[pd.DataFrame, PictureFormat]:
    """Return a row of pixels for each file, in the format `like` or else in the files' own."""
    found = [_format_of(name, path) for name, path in files.items()]
    wanted = like or _common_format(found)
    if n_resized := sum(own.size != wanted.size for own in found):
        notes.append(
            ntr(
                "Resized {n} picture, of another size, to {width} x {height} pixels.",
                "Resized {n} pictures, of other sizes, to {width} x {height} pixels.",
                n_resized,
                width=wanted.size[0],
                height=wanted.size[1],
            )
        )
    each = with_progress(zip(files.items(), found, strict=True), len(files), tr("Reading pictures"))
    pixels = np.array([_pixels(name, path, own, wanted) for (name, path), own in each], np.float32)
    if not like and wanted.mode == "RGB" and (pixels == pixels[..., :1]).all():
        pixels, wanted = pixels[..., 0], wanted._replace(mode="L")  # grey, but saved as colour
    (width, height), colours = wanted.size, ("_r", "_g", "_b") if wanted.mode == "RGB" else ("",)
    names = [f"y{y}x{x}{c}" for y, x, c in product(range(height), range(width), colours)]
    return pd.DataFrame(pixels.reshape(len(files), -1), list(files), names, copy=False), wanted


def description(picture: PictureFormat) -> str:
    """Return a sentence on what the features are."""
    size = {"width": picture.size[0], "height": picture.size[1]}
    return {
        "1": tr("Bitmaps of {width} x {height} pixels, each 0 or 1.", **size),
        "L": tr("Grey pictures of {width} x {height} pixels, each from 0 to 255.", **size),
        "RGB": tr("Pictures of {width} x {height} pixels, each with red, green and blue.", **size),
    }[picture.mode]


def _common_format(found: list[PictureFormat]) -> PictureFormat:
    """Return the median size, shrunk if need be, and the richest of the modes."""
    size = np.array([median_low(own.size[side] for own in found) for side in (0, 1)])
    mode = max((own.mode for own in found), key=["1", "L", "RGB"].index)
    n_values = len(found) * size.prod(dtype=float) * Image.getmodebands(mode)
    scale = SHRUNK_SIDE / size.max() if size.max() > LONGEST_SIDE else 1
    width, height = (size * min(scale, (MOST_CELLS / n_values) ** 0.5)).round().clip(1)
    return PictureFormat((int(width), int(height)), mode)


def _format_of(name: str, path: Path) -> PictureFormat:
    if kind_of(path) == "bitmap":
        return PictureFormat(_bitmap(name, path).size, "1")
    with _opened(name, path) as image:
        width, height = image.size
        # Pillow turns a TIFF the right way up by itself.
        turn = image.format != "TIFF" and image.getexif().get(ExifTags.Base.Orientation)
        mode = "L" if image.mode != "P" and Image.getmodebase(image.mode) == "L" else "RGB"
    return PictureFormat((height, width) if turn in SIDEWAYS else (width, height), mode)


def _pixels(name: str, path: Path, own: PictureFormat, wanted: PictureFormat) -> np.ndarray:
    if own.mode == "1":
        image = _bitmap(name, path)
    else:
        with _opened(name, path) as stored:
            stored.draft(None, (2 * max(wanted.size),) * 2)  # a JPEG can be decoded small, quickly
            image = _on_white(ImageOps.exif_transpose(stored))
    image = image.convert("RGB" if wanted.mode == "RGB" else "L")
    pixels = np.asarray(image.resize(wanted.size, Image.Resampling.BOX))
    return pixels < 128 if wanted.mode == "1" else pixels


def _on_white(image: Image.Image) -> Image.Image:
    """Return a picture with 8 bits a colour, and white wherever it was transparent."""
    if image.mode.startswith("I"):  # 16 bits, which Pillow's `convert` would clip at 255
        return Image.fromarray((np.asarray(image) / 257).round().clip(0, 255).astype(np.uint8))
    if image.has_transparency_data:
        return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image


@contextmanager
def _opened(name: str, path: Path) -> Iterator[Image.Image]:
    """Open a picture, and name it in any error that reading it raises."""
    try:
        with (
            path.open("rb") as file,
            warnings.catch_warnings(action="ignore"),  # of a large photograph, or odd metadata
            Image.open(file, formats=FORMATS) as image,
        ):
            if image.mode == "F":  # whose numbers have no fixed black and white
                raise ValueError(image.mode)
            yield image
    except Image.DecompressionBombError:
        cause = tr("The limit is 178,000,000 pixels. Save the picture smaller.")
        raise ValueError(about(name, cause)) from None
    except (OSError, ValueError, SyntaxError, EOFError):
        cause = tr(
            "This picture is damaged, or in a format that knnlab doesn't read. Save it again as "
            "PNG or JPEG, or move it out of the folder."
        )
        raise ValueError(about(name, cause)) from None


def _bitmap(name: str, path: Path) -> Image.Image:
    """Return lines of 0 and 1 as a picture, with black for 1."""
    lines = path.read_bytes().translate(None, PADDING + b" \t,").split()
    if len(lines[-1]) <= 2:  # UCI's optdigits has the class on a line below the bitmap
        lines.pop()
    for number, line in enumerate(lines, 1):
        if len(line) != len(lines[0]) or line.strip(b"01"):
            cause = tr(
                "Line {number} should have {width} digits, each 0 or 1, as the first line has. "
                "Fix it, or move the file out of the folder.",
                number=number,
                width=len(lines[0]),
            )
            raise ValueError(about(name, cause))
    pixels = b"".join(lines).translate(bytes.maketrans(b"01", b"\xff\0"))
    return Image.frombytes("L", (len(lines[0]), len(lines)), pixels)
