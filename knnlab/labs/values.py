"""Arguments and results as data: how they are stored, compared and kept from view."""

import hashlib
import json
import math
from collections.abc import Callable, Mapping, Set
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np

from knnlab.labs.forms import OTHER, SET, form
from knnlab.messages import tr

ERROR = "!error"  # the key of a result that stands for an exception


def pack(value: Any, refer: Callable[[Any], Any] | None = None) -> Any:
    """Return an argument as JSON data that keeps its type. `refer` gives data for other types."""
    again = partial(pack, refer=refer)
    if isinstance(value, np.generic):
        return again(value.item())
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, list | range):
        return [again(item) for item in value]
    if isinstance(value, tuple):
        return {"tuple": again(list(value))}
    if isinstance(value, set):
        return {"set": again(sorted(value, key=repr))}
    if isinstance(value, dict):
        return {"dict": again([list(item) for item in value.items()])}
    if isinstance(value, np.ndarray):
        if value.dtype == np.long:  # what rng.randint gives, which is narrower on Windows
            value = value.astype(np.int64)
        items = value.ravel().tolist()
        items = items if value.dtype.kind in "biufU" else again(items)
        return {"array": items, "dtype": str(value.dtype), "shape": list(value.shape)}
    if type(value).__module__.startswith("pandas") and hasattr(value, "loc"):
        if value.ndim == 1:
            return {"series": again([value.to_numpy(), list(value.index), value.name])}
        return {"frame": again({name: value[name] for name in value})}
    if refer:
        return again(np.asarray(value)) if hasattr(value, "__array__") else {"ref": refer(value)}
    raise TypeError(
        tr(
            "A case can't hold a {kind}. Use numbers, text, lists, tuples, sets, "
            "dictionaries, arrays and pandas tables.",
            kind=type(value).__name__,
        )
    )


def unpack(data: Any, resolve: Callable[[Any], Any] = tuple) -> Any:
    """Return a fresh copy of what was packed. `resolve` undoes `refer`."""
    if isinstance(data, list):
        return [unpack(item, resolve) for item in data]
    if not isinstance(data, dict):
        return np.inf if data == np.inf else data  # the very one that a failing case shows
    if "array" in data:
        items = unpack(data["array"], resolve) if data["dtype"] == "object" else data["array"]
        return np.array(items, dtype=data["dtype"]).reshape(data["shape"])
    ((kind, items),) = data.items()
    items = unpack(items, resolve)
    if kind in ("series", "frame"):
        import pandas as pd

        return pd.DataFrame(items) if kind == "frame" else pd.Series(*items[:2], name=items[2])
    return (
        resolve(items) if kind == "ref" else {"tuple": tuple, "set": set, "dict": dict}[kind](items)
    )


def plain(value: Any) -> Any:
    """Return a result as numbers, text, lists and dictionaries, whatever it was made of."""
    if type(value) is float:  # as most items of a long result are
        return value
    if hasattr(value, "__array__") and not isinstance(value, type):
        value = np.asarray(value).tolist()
    if value is None or value is ...:
        return None
    if isinstance(value, bool | str):
        return value
    if isinstance(value, Integral) and abs(int(value)) < 2**53:
        return int(value)
    if isinstance(value, list | tuple | range):
        return [plain(item) for item in value]
    if isinstance(value, Mapping):
        return {str(plain(key)): plain(item) for key, item in value.items()}
    if isinstance(value, Set):
        return {SET: sorted(map(plain, value), key=repr)}
    if hasattr(type(value), "__float__"):
        return float(value)
    return {OTHER: type(value).__name__}


def is_number(result: Any) -> bool:
    return isinstance(result, (int, float))


def raised(result: Any) -> str:
    """Return the name of the error that took the place of a result, if one did."""
    return str(result.get(ERROR, "")) if isinstance(result, dict) else ""


def same(result: Any, expected: Any, tolerance: float) -> bool:
    """Say whether a plain result is the expected one, but for rounding."""
    if result == expected:
        return True
    if is_number(expected) and is_number(result):
        if math.isnan(expected):
            return math.isnan(result)
        return math.isclose(result, expected, rel_tol=1e-9, abs_tol=tolerance)
    if isinstance(expected, list) and isinstance(result, list):
        return len(result) == len(expected) and all(
            same(one, other, tolerance) for one, other in zip(result, expected, strict=True)
        )
    if isinstance(expected, dict) and isinstance(result, dict):
        return result.keys() == expected.keys() and all(
            same(result[key], expected[key], tolerance) for key in expected
        )
    return False


def with_numbers(result: Any, change: Any) -> Any:
    """Return a plain result with each finite number changed, in a fixed order."""
    if isinstance(result, list):
        return [with_numbers(item, change) for item in result]
    if isinstance(result, dict):
        return {key: with_numbers(result[key], change) for key in sorted(result)}
    return change(result) if is_number(result) and math.isfinite(result) else result


def numbers_in(result: Any) -> list[float]:
    found: list[float] = []
    with_numbers(result, found.append)
    return found


def seal(result: Any, tolerance: float) -> dict:
    """Return something that recognises a result, to within the tolerance, without showing it.

    Each number is rounded to a grid before the digest is taken. The grid is shifted to put the
    right number in the middle of its step, so that a rounding error can't tip it into the next.
    """
    shifts = [round(number / (2 * tolerance) % 1, 1) % 1 for number in numbers_in(result)]
    return {"form": form(result), "shifts": shifts, "digest": _digest(result, shifts, tolerance)}


def fits(result: Any, sealed: dict, tolerance: float) -> bool:
    """Say whether a plain result is the sealed one."""
    if len(numbers_in(result)) != len(sealed["shifts"]):
        return False
    return _digest(result, sealed["shifts"], tolerance) == sealed["digest"]


def rough_digest(results: list) -> str:
    """Return a digest that results share if they agree to four digits."""
    rounded = with_numbers(results, lambda x: float(f"{round(x, 9):.4g}") + 0.0)
    return hashlib.sha256(json.dumps(rounded).encode()).hexdigest()[:12]


def _digest(result: Any, shifts: list[float], tolerance: float) -> str:
    shift = iter(shifts)
    steps = with_numbers(result, lambda x: round(x / (2 * tolerance) - next(shift), 0) + 0.0)
    return hashlib.sha256(json.dumps(steps).encode()).hexdigest()[:12]
