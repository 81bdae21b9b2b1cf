"""k-nearest-neighbour classification, small enough to read.

Read in this order: distances, search, voting, classifier, regressor, explanation, discretizer,
editing, folds, evaluation.crossval.
"""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from knnlab.classifier import KNNClassifier
    from knnlab.datasets import Dataset, load_dataset
    from knnlab.discretizer import Discretizer
    from knnlab.editing import hart_condense, wilson_edit
    from knnlab.evaluation.comparison import compare
    from knnlab.evaluation.validate import cross_validate, nested_cross_validate
    from knnlab.folds import make_folds
    from knnlab.reading import read_dataset
    from knnlab.regressor import KNNRegressor

# Each name is imported on first use, because scikit-learn takes a second or two to load,
# and `knnlab --help` and the labs' checks have no need of it.
_MODULES = {
    "KNNClassifier": "classifier",
    "KNNRegressor": "regressor",
    "Discretizer": "discretizer",
    "wilson_edit": "editing",
    "hart_condense": "editing",
    "make_folds": "folds",
    "cross_validate": "evaluation.validate",
    "nested_cross_validate": "evaluation.validate",
    "compare": "evaluation.comparison",
    "Dataset": "datasets",
    "load_dataset": "datasets",
    "read_dataset": "reading",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(_no_such_name(name))
    return getattr(import_module(f"knnlab.{_MODULES[name]}"), name)


def _no_such_name(name: str) -> str:
    from knnlab.messages import tr, with_commas

    return tr("knnlab has no {name!r}. It offers: {names}.", name=name, names=with_commas(__all__))


def __dir__() -> list[str]:
    return __all__


def bundled_folder(name: str) -> Path:
    """Return a folder that comes with knnlab, such as `data`. A clone has it beside the package."""
    package = Path(__file__).resolve().parent
    return package / name if (package / name).is_dir() else package.parent / name
