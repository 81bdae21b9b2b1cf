"""Find entries that are missing or stale, and translations that change more than the words."""

import re
from collections import Counter
from collections.abc import Iterator

from babel.messages import Catalog, Message

from tools.translate.english import Entry

CODE = r"`[^`]+`"
FORMULA = r"\$\$.*?\$\$|\$[^$]+\$"
LINK = r"\]\([^)]*\)|https?://[!-~]*[\w/](?<=[!-~])"
TAG = r"<!--.*?-->|</?[a-z]+\b[^<>]*>"
PLACEHOLDER = r"\{\{|\}\}|\{[^{}]*\}|%(?:\(\w+\))?[sr]\b"
# What a translation keeps as it is. Each kind is taken out before the next is looked for.
KEPT = {
    "code": CODE,
    "formulas": FORMULA,
    "links": LINK,
    "tags": TAG,
    "placeholders": PLACEHOLDER,
    "options": r"(?<![A-Za-z-])--[a-z][a-z-]*",
    "numbers": r"[0-9]+(?:,[0-9]{3})*(?:\.[0-9]+)?%?",
    "headings": r"(?m:^#+ )",
    "table cells": r"\|",
    "list items": r"(?m:^ *- )",
}
# Markdown shows **粗体。**文字 with its stars. Beside punctuation, they need a space outside.
BOLD = re.compile(r"(?s)(?<=(.))\*\*(.+?)\*\*(?=(.))")


def faults_in(catalogue: Catalog, entries: list[Entry]) -> Iterator[str]:
    wanted = {entry.key: entry for entry in entries}
    messages = {_key(message): message for message in catalogue if message.id}
    for key in messages.keys() - wanted:
        yield f"Stale, since the English is gone: {key}"
    for key, entry in wanted.items():
        message = messages.get(key)
        if not message and entry.optional:
            continue
        given = message.string if message else ""
        forms = [given] if isinstance(given, str) else given or [""]
        if not all(forms):
            yield f"Missing: {key}"
        elif message and message.fuzzy:
            yield f"Stale, since the English has changed: {key}"
        else:
            yield from (f"{fault}: {key}" for fault in differences(entry, forms[-1]))


def differences(entry: Entry, translation: str) -> Iterator[str]:
    """Yield what a translation has lost or gained, apart from words."""
    english, theirs = _kept_parts(entry.plural or entry.english), _kept_parts(translation)
    for kind in KEPT:
        if english[kind] != theirs[kind]:
            lost, gained = english[kind] - theirs[kind], theirs[kind] - english[kind]
            yield f"Other {kind} (lost {[*lost]}, gained {[*gained]})"
    if re.search(r"\n *\n", translation) and not re.search(r"\n *\n", entry.english):
        yield "More than one paragraph"
    for before, text, after in BOLD.findall(re.sub(CODE, "`c`", f" {translation} ")):
        if (before.isalnum() and not text[0].isalnum()) or (
            after.isalnum() and not text[-1].isalnum()
        ):
            yield f"Bold that Markdown won't show, for want of a space ({text})"


def _kept_parts(text: str) -> dict[str, Counter[str]]:
    parts = {}
    for kind, pattern in KEPT.items():
        found = [" ".join(one.split()) for one in re.findall(pattern, text, re.DOTALL)]
        found = [re.sub(r"\\text\{.*?\}", "", one) for one in found]  # words within a formula
        if kind == "numbers":
            found = [one.replace(",", "") for one in found]
        # A name may be repeated where English has "it", or the other way round.
        parts[kind] = Counter(set(found) if kind in ("code", "placeholders") else found)
        text = re.sub(pattern, "\0", text, flags=re.DOTALL)
    return parts


def _key(message: Message) -> tuple[str, str]:
    return message.context or "", message.id if isinstance(message.id, str) else message.id[0]
