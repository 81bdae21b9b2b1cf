"""How much room text takes, and where its lines may break."""

import re
import textwrap

WIDE = "[\u2e80-\u9fff\uf900-\ufaff\uff01-\uff60]"  # Chinese characters and their punctuation
OPENING, CLOSING = "（《【", "，。、；：？！）》】”’"


def text_width(text: str) -> int:
    """Return the width of text in Latin letters. A Chinese character is as wide as two."""
    from wcwidth import wcswidth  # slow to load

    width = wcswidth(text)
    return width if width >= 0 else len(text)  # a control character has no defined width


def wrapped(text: str, width: int, indent: str = "") -> list[str]:
    """Return the lines of a paragraph. All but the first begin with `indent`.

    textwrap counts characters, and breaks at spaces. So each wide character is padded with a
    second one: a space if a line may end there, and a null if not.
    """

    def doubled(found: re.Match[str]) -> str:
        return found[0] + ("\0" if found[0] in OPENING or found[1] else " ")

    padded = re.sub(f"{WIDE}(?=([{CLOSING}]?))", doubled, text)
    width -= padded != text  # the space at a line's end is not counted
    lines = textwrap.wrap(padded, width, subsequent_indent=indent)
    return [re.sub(f"(?<={WIDE})[ \0]", "", line) for line in lines]
