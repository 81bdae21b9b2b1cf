"""The playground: add, drag, relabel and delete training points, and watch the regions follow."""

from dataclasses import replace
from pathlib import Path

import ipywidgets as widgets
import numpy as np
import pandas as pd

from knnlab.datasets import Dataset
from knnlab.evaluation.validate import cross_validate
from knnlab.explorers import controls
from knnlab.explorers.plane import Plane
from knnlab.explorers.regions import Curve, regions_view
from knnlab.explorers.scenes import CLASSES, SCENES, SUFFIX, Scene, read_scene, write_scene
from knnlab.explorers.space import ScaledPlane
from knnlab.explorers.star import ARROWS, StarExplorer
from knnlab.explorers.view import Dots, Panel, View
from knnlab.explorers.words import star_is_at
from knnlab.messages import sentences, tr, with_commas
from knnlab.messages.arguments import check_option
from knnlab.voting import Rule

ADDS = {f"add {name}": label for label, name in enumerate(CLASSES)}
LABEL_KEYS = {name.lower(): label for label, name in enumerate(CLASSES)}
DELETE_KEYS = ("Delete", "Backspace")


class Playground(StarExplorer):
    quick_controls = ("k", "tool")
    keys = (*StarExplorer.keys, "s", *LABEL_KEYS, *DELETE_KEYS)
    curves: dict[str, Curve] | None

    def __init__(self, scene: str | Path, k: int) -> None:
        self.folder, scene = Path.cwd(), str(scene)
        scenes = [*SCENES, *sorted(path.name for path in self.folder.glob(f"*{SUFFIX}"))]
        if scene.endswith(SUFFIX) and scene not in scenes:
            scenes.append(scene)
        check_option("scene", scene, scenes)
        first = {
            "scene": controls.menu(tr("scene"), controls.choices(scenes), value=scene),
            "keep": controls.button(tr("Keep scene"), self.keep),
            "reset": controls.button(tr("Reset scene"), self.reset),
            "k": controls.k_slider(k, usual=15),
        }
        # Translators: a button, which other messages name as 'add A'.
        adds = {tr("add {label}", label=CLASSES[label]): tool for tool, label in ADDS.items()}
        options = {tr("move"): "move", **adds, tr("relabel"): "relabel", tr("delete"): "delete"}
        tools = widgets.ToggleButtons(options=list(options.items()))
        self.edited: dict[str, Plane] = {}  # each scene keeps its edits
        self.opened = ""  # the scene that `plane` belongs to
        self.held: int | None = None  # the row being dragged
        super().__init__(first, controls.distance_menus(), {"tool": tools})

    def help(self) -> str:
        return tr(
            "Choose a tool, then click or drag. Keys: n and p choose the next and previous row, "
            "and s the ★; the arrows move it (farther with Shift); a, b or c labels the row, "
            "or adds one at ★; Delete removes it."
        )

    def dataset(self) -> Dataset:
        """Return the points as they stand. Later changes in the playground leave it as it is."""
        plane = self.plane
        if not len(plane.points):
            raise ValueError(tr("The playground has no points. Choose 'add A' and click in it."))
        X = pd.DataFrame(plane.points, columns=[axis.title for axis in plane.axes], copy=True)
        return Dataset("playground", X, pd.Series(np.take(CLASSES, plane.labels), name="label"))

    def reset(self) -> None:
        self.edited.pop(self["scene"], None)
        self.opened = ""
        self.update("scene")

    def keep(self) -> None:
        """Write the points and ★ to a new file, and choose that file in the scene menu."""
        plane, menu = self.plane, self.controls["scene"]
        labels = [CLASSES[label] for label in plane.labels]
        points = list(zip(plane.points.tolist(), labels, strict=True))
        scene = Scene((plane.axes[0], plane.axes[1]), points, self.star.tolist())
        try:
            name = write_scene(scene, self.folder).name
        except OSError as error:
            self.view.headline = tr("The scene is not kept: {error}", error=error)
            self.show()
            return
        with self.quietly():
            menu.options = [*dict.fromkeys([*menu.options, (name, name)])]
            menu.value = name
        self.reset()

    def prepare(self, changed: str) -> None:
        if (name := self["scene"]) != self.opened:
            scene = SCENES.get(name) or read_scene(self.folder / name)
            points = np.array([place for place, _ in scene.points])
            labels = np.array([CLASSES.index(label) for _, label in scene.points], dtype=int)
            start = Plane(scene.axes, 2, points, labels, CLASSES, [], np.empty(0))
            self.plane, self.opened = self.edited.get(name, start), name
            self.star, self.held = np.array(scene.star, dtype=float), None
            rounded = [self.plane.rounded(point) for point in self.plane.points]
            self._set_rows(np.reshape(rounded, (-1, 2)), self.plane.labels)
        self._measure()

    def make_view(self, sharp: bool) -> View:
        plane = self.plane.worded()
        if not len(plane.points):
            panel = Panel(plane.axes[0], plane.axes[1], {"star": Dots(self.star[None], 22, "*")})
            advice = sentences(
                star_is_at(plane.in_words(self.star)), tr("Choose 'add A' and click, or press a.")
            )
            return View(tr("There are no points to vote"), CLASSES, [advice], [panel])
        if self.curves is None:  # put off until now, since one redraw may follow many changes
            self.curves = self._leave_one_out()
        counts = np.bincount(plane.labels, minlength=len(CLASSES))
        sizes = with_commas(f"{name} {count}" for name, count in zip(CLASSES, counts, strict=True))
        notes = [tr("Points: {counts}.", counts=sizes)]
        if self.opened not in SCENES:
            notes.append(tr("This scene comes from your file {name}.", name=self.opened))
        notes.append(
            tr("Running the cell again undoes any changes, unless you press 'Keep scene'.")
        )
        return regions_view(self.space, self.curves, notes, self.star, self["k"], sharp)

    def touch(self, action: str, place: np.ndarray, reach: np.ndarray) -> None:
        tool, near = self["tool"], self.rows_near(place, reach)
        if action == "point":
            self.pointed = near
        elif action == "press":
            self.held = None
            self._press(tool, place, near[-1] if near else None, reach)
        elif self.held is not None:
            self._move_row(self.held, place)
        elif tool == "move":
            self.move_star(place)

    def press_key(self, key: str, shift: bool) -> None:
        row = self.pointed[0] if self.pointed else None
        if key == "s":
            self.pointed = []
        elif key in LABEL_KEYS and row is None:
            self._add_row(self.star, LABEL_KEYS[key])
        elif key in LABEL_KEYS and row is not None:
            self._label_row(row, LABEL_KEYS[key])
        elif key in DELETE_KEYS:
            self._delete_rows(self.pointed[:1])
        elif key in ARROWS and row is not None:
            self._move_row(row, self.plane.points[row] + self.nudge(key, shift))
            self.pointed = [row]
        else:
            super().press_key(key, shift)

    def _press(self, tool: str, place: np.ndarray, row: int | None, reach: np.ndarray) -> None:
        on_star = np.hypot(*((self.star - place) / reach)) <= 1
        if tool == "move" and (row is None or on_star):
            self.move_star(place)
        elif tool in ADDS and row is None:
            self.held = self._add_row(place, ADDS[tool])
        elif row is None:
            return
        elif tool == "delete":
            self._delete_rows([row])
        elif tool == "relabel":
            self._label_row(row, (self.plane.labels[row] + 1) % len(CLASSES))
        else:
            self.held = row

    def _rows_at(self, place: np.ndarray) -> list[int]:
        return np.flatnonzero((self.plane.points == place).all(axis=1)).tolist()

    def _add_row(self, place: np.ndarray, label: int) -> int:
        """Add a row, or label the one already there: a copy inflates leave-one-out accuracy."""
        place = self.plane.rounded(place)
        if there := self._rows_at(place):
            self._label_row(there[0], label)
            return there[0]
        self._set_rows(np.vstack([self.plane.points, place]), np.append(self.plane.labels, label))
        return len(self.plane.points) - 1

    def _move_row(self, row: int, place: np.ndarray) -> None:
        points, self.pointed = self.plane.points.copy(), []
        points[row] = self.plane.rounded(place)
        if not self._rows_at(points[row]):
            self._set_rows(points, self.plane.labels)

    def _label_row(self, row: int, label: int) -> None:
        labels = self.plane.labels.copy()
        labels[row] = label
        self._set_rows(self.plane.points, labels)

    def _delete_rows(self, rows: list[int]) -> None:
        self._set_rows(np.delete(self.plane.points, rows, 0), np.delete(self.plane.labels, rows))
        self.pointed, self.held = [], None

    def _set_rows(self, points: np.ndarray, labels: np.ndarray) -> None:
        rows, missing = [str(row) for row in range(len(points))], np.zeros(points.shape, bool)
        self.plane = replace(self.plane, points=points, labels=labels, rows=rows, missing=missing)
        self.edited[self["scene"]] = self.plane
        self.limit("k", max(1, len(points)))
        self._measure()

    def _measure(self) -> None:
        self.curves = None
        self.stale = True
        if len(self.plane.points):
            rule = Rule(self["metric"], self["weights"])
            self.space = ScaledPlane(self.plane, controls.method(self["preprocess"]), rule)

    def _leave_one_out(self) -> dict[str, Curve]:
        plane, n_rows = self.plane, len(self.plane.points)
        if n_rows < 2:
            return {}
        ks = range(1, min(self.controls["k"].max, n_rows - 1) + 1)
        settings = (self.space.preprocess, self["metric"], self["weights"])
        result = cross_validate(plane.points, plane.labels, ks, np.arange(n_rows), *settings)
        return {"held-out": Curve.of(tr("leave-one-out"), result.correct)}
