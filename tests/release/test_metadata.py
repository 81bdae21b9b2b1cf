"""pyproject.toml names what the code imports, and environment.yml follows it."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
DECLARED = {canonicalize_name(Requirement(line).name) for line in PROJECT["dependencies"]}


def imported_modules():
    for path in [*ROOT.glob("knnlab/**/*.py"), *ROOT.glob("knnteach/**/*.py")]:
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module.partition(".")[0]


def test_the_dependencies_are_what_is_imported_or_started():
    outside = set(imported_modules()) - sys.stdlib_module_names - {"knnlab", "knnteach"}
    providers = packages_distributions()
    imported = {canonicalize_name(providers[module][0]) for module in outside}
    assert imported | {"jupyterlab", "jupyterlab-language-pack-zh-cn"} == DECLARED


def test_conda_is_asked_for_nothing_else():
    listed = (ROOT / "environment.yml").read_text("utf-8").partition("dependencies:")[2]
    names = re.findall(r"^  - ([\w-]+?)(?:-base|-core)?$", listed, re.MULTILINE)
    assert set(names) - DECLARED == {"python", "pip"}
