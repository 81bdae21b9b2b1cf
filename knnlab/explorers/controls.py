"""The controls that several explorers have."""

from collections.abc import Callable, Iterable
from typing import Any

import ipywidgets as widgets

import knnlab.discretizer  # noqa: F401 (slow to load, and a menu must not wait for it)
from knnlab.datasets import BUNDLED, Dataset
from knnlab.datasets.names import glossed
from knnlab.explorers.tables import as_dataset
from knnlab.messages import tr, translatable
from knnlab.messages.arguments import check_count, check_option
from knnlab.preprocessing import PREPROCESSING
from knnlab.voting import WEIGHTS

LARGEST_K = 200
METRICS = ("euclidean", "manhattan", "chebyshev", "cosine")


def menu(description: str, options: Any = (), **settings: Any) -> widgets.Dropdown:
    return widgets.Dropdown(description=description, options=options, **settings)


def choices(values: Iterable[str]) -> list[tuple[str, str]]:
    """Return a menu's labels, each with the value that code gives for it."""
    return [(glossed(value), value) for value in values]


def slider(description: str, value: int, least: int, most: int) -> widgets.IntSlider:
    return widgets.IntSlider(value, least, most, description=description)


def button(description: str, action: Callable[[], None]) -> widgets.Button:
    control = widgets.Button(description=description)
    control.on_click(lambda _: action())
    return control


def k_slider(k: int, usual: int = 30) -> widgets.IntSlider:
    """Return a slider that ends at the `usual` k, or at a larger one that was asked for."""
    limit = translatable("The largest usable is {most}, since an explorer scores every k ahead.")
    check_count("k", k, 1, LARGEST_K, limit)
    return slider("k", k, 1, max(k, usual))


def preprocess_menu(preprocess: str | None = None) -> widgets.Dropdown:
    """To a menu, None means that nothing is chosen. So this one has the value "none"."""
    check_option("preprocess", preprocess, PREPROCESSING)
    options = [
        (glossed(method) if method else tr("none"), method or "none") for method in PREPROCESSING
    ]
    return menu(tr("preprocess"), options, value=preprocess or "none")


def method(value: str) -> str | None:
    """Return the `preprocess` that a value of its menu stands for."""
    return None if value == "none" else value


def distance_menus(preprocess: str | None = None) -> dict[str, widgets.Dropdown]:
    return {
        "preprocess": preprocess_menu(preprocess),
        "metric": menu(tr("metric"), choices(METRICS)),
        "weights": menu(tr("weights"), choices(WEIGHTS)),
    }


def data_menu(data: str | Dataset) -> widgets.Dropdown:
    """Offer the bundled data sets, after the student's own."""
    options = choices(BUNDLED)
    if isinstance(data, str) and data in BUNDLED:
        return menu(tr("data"), options, value=data)
    own = as_dataset(data)
    return menu(tr("data"), [(tr("{name} (yours)", name=own.name), own), *options])
