"""What the explorers share: rows of controls, and a picture that takes pointer and key events."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any

import ipywidgets as widgets
import numpy as np
import traitlets
from anywidget import AnyWidget
from IPython.display import display
from markupsafe import escape

from knnlab.explorers.drawing import NARROWEST, PANEL_WIDTH, WEB, WIDEST, draw
from knnlab.explorers.view import Tip, View
from knnlab.explorers.words import labelled
from knnlab.messages import sentences, tr, with_commas

METADATA = "knnlab_explorer"  # the key that marks an explorer's outputs in a notebook
REST = {"type": "rest"}  # the event that the browser sends when nothing has changed for a while
REACH = 10  # pixels, within which the pointer is on a row
# Jupyter's server leaves Nagle's algorithm on, so a small reply waits 40 ms for the browser to
# acknowledge the "busy" before it. A reply that fills a loopback packet is sent at once.
PADDING = [bytes(2**16)]


class Picture(AnyWidget):
    """The browser's half. `parts` is the HTML for each named part of the `frame`."""

    _esm = (WEB / "picture.js").read_text("utf-8")
    _css = (WEB / "panel.css").read_text("utf-8") + (WEB / "explorer.css").read_text("utf-8")
    frame = traitlets.Unicode().tag(sync=True)
    parts = traitlets.Dict().tag(sync=True)
    output = traitlets.Dict().tag(sync=True)  # for the notebook to save. It outlasts a reload
    keys_used: Any = traitlets.List().tag(sync=True)


class Explorer:
    """Controls and events change the explorer, and `make_view` gives the `View` to draw."""

    quick_controls: Collection[str] = ()  # the controls that need no `prepare`
    keys: Collection[str] = ()

    def __init__(self, *rows: dict[str, Any]) -> None:
        self.controls = {name: control for row in rows for name, control in row.items()}
        self.width, self.adjusting = PANEL_WIDTH, False
        self.failed = False  # whether an error stands in place of the picture
        self.pointed: list[int] = []  # the rows under the pointer
        self.ends: dict[str, int] = {}  # where each slider ended before `limit` first cut it
        self.chosen: dict[str, int] = {}  # where each slider stood before `limit` held it back
        with self.quietly():
            self.prepare("data")
        self.view = self.make_view(sharp=True)
        self.stale = False  # whether the view lags behind a change
        self.saved = True  # whether the notebook holds the picture on show
        self.ever_changed = False

        self.picture = Picture(keys_used=list(self.keys))
        self.picture.frame = draw("frame", self.help(), self.picture.model_id)
        self.picture.on_msg(lambda _, events, buffers: self.receive(events))
        self.show()
        lines = [widgets.HBox([*row.values()], _dom_classes=["knnlab-controls"]) for row in rows]
        self.widget = widgets.VBox([*lines, self.picture], _dom_classes=["knnlab-explorer"])
        for name, control in self.controls.items():
            control.observe(lambda _, name=name: self.update(name), "value")

    def __getitem__(self, name: str) -> Any:
        """Return the value of a control."""
        return self.controls[name].value

    def __repr__(self) -> str:
        return tr("An explorer. To see it, make it the last line of a notebook cell.")

    def help(self) -> str:
        """Return how to use the pointer and the keys in the picture."""
        return ""

    def prepare(self, changed: str) -> None:
        """Fit the other controls to the one that changed, and do the slow work."""

    def make_view(self, sharp: bool) -> View:
        """Return what to show. While things move, `sharp` is false and speed comes first."""
        raise NotImplementedError

    def touch(self, action: str, place: np.ndarray, reach: np.ndarray) -> None:
        """Answer a "point", "press" or "drag" at a place in the first panel."""

    def press_key(self, key: str, shift: bool) -> None:
        """Answer one of `keys`."""

    def tip(self) -> Tip | None:
        """Return words about the rows pointed at."""
        return None

    def view_to_save(self) -> View:
        """Return the view to save in the notebook."""
        return self.view

    def record(self) -> dict[str, Any]:
        """Return what an export needs besides the saved picture."""
        return {}

    @contextmanager
    def quietly(self) -> Iterator[None]:
        """Move controls without a redraw for each."""
        before, self.adjusting = self.adjusting, True
        try:
            yield
        finally:
            self.adjusting = before

    def limit(self, name: str, most: int) -> None:
        """Cut a slider short at `most`. When there is room again, it goes back to where it was."""
        slider = self.controls[name]
        chosen = self.chosen.setdefault(name, slider.value)
        slider.max = min(most, self.ends.setdefault(name, slider.max))
        slider.value = min(chosen, slider.max)

    def update(self, changed: str) -> None:
        """Follow a control. If its value can't be used, say why in place of the picture."""
        if self.adjusting:
            return
        self.chosen.pop(changed, None)
        if changed not in self.quick_controls:
            self.pointed, self.failed = [], False
            try:
                with self.quietly():
                    self.prepare(changed)
            except ValueError as error:
                self.view = View(tr("These settings can't be drawn"), findings=[str(error)])
                self.failed = True
        self.stale = True
        self.show()
        self.picture.send({"resting": False}, PADDING)

    def receive(self, events: list[dict[str, Any]]) -> None:
        """Take the browser's events, draw once, and answer so that it may send more."""
        answer = {"resting": REST in events}
        try:
            with self.quietly():
                for event in events:
                    self._handle(event)
            if answer["resting"] and (self.stale or not self.saved):
                self.sharpen()
                self.picture.output, self.saved = self.saved_output(), True
            else:
                self.show()
        finally:
            self.picture.send(answer, PADDING)

    def _handle(self, event: dict[str, Any]) -> None:
        match event:
            case {"type": "resize", "width": width}:
                self.width = min(width // 2 if width >= 2 * NARROWEST else max(width, 240), WIDEST)
            case {"type": "leave"}:
                self.pointed = []
            case {"type": "key", "key": key, "shift": shift} if not self.failed:
                self.press_key(key, shift)
            case {"type": action, "at": at, "size": size} if self.view.panels:
                axes = self.view.panels[0].across, self.view.panels[0].up
                place = [axis.place(share) for axis, share in zip(axes, at, strict=True)]
                spans = np.abs([axis.end - axis.start for axis in axes])
                self.touch(action, np.array(place), REACH * spans / size)

    def show(self, sharp: bool = False) -> None:
        """Send the browser the picture, worked out afresh if it is stale."""
        if self.stale and not self.failed:
            self.view = self.make_view(sharp)
        if self.stale:
            self.stale, self.saved, self.ever_changed = False, False, True
        tip = self.tip() if self.pointed else None
        self.picture.parts = {
            "picture": draw("picture", self.view, self.width, tip),
            "findings": draw("findings", self.view),
            "spoken": str(escape(sentences(*tip.lines) if tip else "")),
            "settings": str(escape(self.settings())),
        }

    def sharpen(self) -> None:
        """Draw again with the finest regions, now that nothing is moving."""
        self.stale = True
        self.show(sharp=True)

    def menus(self) -> list[str]:
        menus = [menu for menu in self.controls.values() if isinstance(menu, widgets.Dropdown)]
        return [labelled(menu.description, menu.label) for menu in menus]

    def settings(self) -> str:
        """Return the controls' values in words, for a reader who has no controls."""
        return with_commas([f"k = {self['k']}", *self.menus()])

    def saved_output(self) -> dict[str, Any]:
        """Return the notebook output that stands in for the widget when there is no kernel."""
        name, view = self.picture.model_id, self.view_to_save()
        data = {
            "text/html": draw("saved", view, self.settings(), name),
            "text/plain": "\n".join(filter(None, [view.headline, *view.findings])),
        }
        about = {"id": name} if self.failed else {"id": name, **self.record()}
        return {"output_type": "display_data", "data": data, "metadata": {METADATA: about}}

    def _ipython_display_(self) -> None:
        live = {**self.widget._repr_mimebundle_(), "text/plain": ""}
        display(live, metadata={METADATA: {}}, raw=True)
        if not self.saved:
            self.sharpen()
        saved = self.picture.output = self.saved_output()
        display(saved["data"], metadata=saved["metadata"], raw=True)
