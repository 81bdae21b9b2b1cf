"""Cut code and prose into short overlapping phrases, which survive the usual disguises."""

import ast
import re
import unicodedata
import warnings
from collections.abc import Iterator
from functools import lru_cache

from knnteach.running.statements import UNREADABLE

CODE_PHRASE = 8  # nodes of the syntax tree, or about one line
PROSE_PHRASE = 15  # bytes, or about three English words or five Chinese characters
WORD = re.compile(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+")
COMMENT = re.compile(r"#(.*)")
BLANKED = "_"


def prose_phrases(text: str) -> set[int]:
    """Return the phrase that starts at each word, whatever its case, spacing and punctuation."""
    words = [word.encode() for word in WORD.findall(unicodedata.normalize("NFKC", text).casefold())]
    letters, start, phrases = b"".join(words), 0, set()
    for word in words:
        if start + PROSE_PHRASE <= len(letters):
            phrases.add(hash(letters[start : start + PROSE_PHRASE]))
        start += len(word)
    return phrases


def shape_phrases(code: str) -> set[int]:
    """Return the phrases of some code, with the names that its author chose blanked out."""
    nodes, own = _read(code)
    return _runs([BLANKED if node in own else node for node in nodes])


def name_phrases(code: str) -> set[int]:
    """Return the phrases of some code as it was typed, and those of its comments."""
    nodes, _ = _read(code)
    return _runs(nodes) | prose_phrases("\n".join(COMMENT.findall(code)))


def _runs(nodes: list[str]) -> set[int]:
    starts = range(len(nodes) - CODE_PHRASE + 1)
    return {hash(tuple(nodes[at : at + CODE_PHRASE])) for at in starts}


@lru_cache(maxsize=4096)
def _read(code: str) -> tuple[list[str], set[str]]:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(code)
        names = (node for node in ast.walk(tree) if isinstance(node, ast.Name))
        read = {node.id for node in names if isinstance(node.ctx, ast.Load)}
        return list(_nodes(tree, read)), set(_own_names(tree))
    except UNREADABLE:
        return WORD.findall(code), set()


def _own_names(tree: ast.AST) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id
        elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
            yield node.attr
        elif isinstance(node, ast.arg):
            yield node.arg
        elif isinstance(node, ast.FunctionDef):
            yield node.name


def _nodes(node: ast.AST, read: set[str]) -> Iterator[str]:
    """Name each node in reading order.

    Signatures and docstrings are handed out, so they are skipped. So is what a copier can add to
    disguise a copy: prints, asserts and unused variables.
    """
    match node:
        case ast.Expr(value=ast.Constant()) | ast.arguments() | ast.expr_context():
            return
        case ast.Expr(value=ast.Call(func=ast.Name(id="print"))) | ast.Assert() | ast.Pass():
            return
        case ast.Assign(targets=[ast.Name(id=name)], col_offset=indent) if (
            indent and name not in read
        ):
            return
        case ast.Name(id=name) | ast.Attribute(attr=name):
            yield name
        case ast.Constant(value=value):
            yield repr(value)
        case _:
            yield type(node).__name__
    for inner in ast.iter_child_nodes(node):
        yield from _nodes(inner, read)
