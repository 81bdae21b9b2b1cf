"""Use scikit-learn's transformers, and put off its slow import until it is needed."""

from typing import Any, Self

import numpy as np
import pandas as pd

from knnlab.messages import option, tr
from knnlab.tables.arrays import as_numbers


class HasMethod:
    """What scikit-learn's pipelines and grids ask of a transformer with `method` and `words`."""

    method: Any
    words: Any

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the method and, if that is a transformer, its own settings."""
        inner = self.method.get_params() if deep and hasattr(self.method, "get_params") else {}
        own = {"method": self.method, "words": self.words}
        return own | {f"method__{name}": inner[name] for name in inner}

    def set_params(self, **params: Any) -> Self:
        """Change the method, or its own settings, as in `method__bins=5`."""
        self.method = params.pop("method", self.method)
        self.words = params.pop("words", self.words)
        for name, value in params.items():
            if name not in self.get_params():
                raise ValueError(
                    tr(
                        "There is no setting {name!r}. Use {settings}.",
                        name=name,
                        settings=list(self.get_params()),
                    )
                )
            self.method.set_params(**{name.removeprefix("method__"): value})
        return self

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.method!r})"

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import InputTags, Tags, TargetTags, TransformerTags

        accepts = InputTags(allow_nan=True, string=True, categorical=True)
        return Tags(None, TargetTags(required=False), TransformerTags([]), input_tags=accepts)


def encodes_text(estimator: Any) -> bool:
    """Say whether an estimator has its own encoder, vectorizer or ColumnTransformer."""
    marks = ("transformers", "categories", "build_analyzer")
    return any(hasattr(step, mark) for step in _steps(estimator) for mark in marks)


def for_encoder(estimator: Any, X: Any) -> Any:
    """Return X as an estimator with its own encoder wants it. A vectorizer takes one column."""
    if not hasattr(_steps(estimator)[0], "build_analyzer"):
        return X
    if X.shape[1] != 1:
        raise ValueError(
            tr(
                "A vectorizer takes one column of text, but X has {count} columns. Pass that "
                "column alone, or name it with {words}.",
                count=X.shape[1],
                words=option("words"),
            )
        )
    return pd.DataFrame(X).iloc[:, 0].astype("string").fillna("")


def fills_missing(estimator: Any) -> bool:
    """Say whether an estimator has its own imputer."""
    return any(hasattr(step, "missing_values") for step in _steps(estimator))


def unfitted(estimator: Any) -> Any:
    """Return a fresh copy, so that the user's own object learns nothing."""
    from sklearn.base import clone

    return clone(estimator, safe=False)


def fit_transform(transformer: Any, X: Any, y: Any) -> np.ndarray:
    """Fit a transformer, and return what it makes of X."""
    if hasattr(transformer, "fit_transform"):
        return dense(transformer.fit_transform(X, y))
    transformer.fit(X, y)
    return dense(transformer.transform(X))


def dense(table: Any) -> np.ndarray:
    """Return a transformer's output as an array of numbers."""
    return as_numbers(table.toarray() if hasattr(table, "toarray") else table)


def _steps(estimator: Any) -> list[Any]:
    if hasattr(estimator, "steps"):
        return [inner for _, step in estimator.steps for inner in _steps(step)]
    if hasattr(estimator, "param_grid") or hasattr(estimator, "param_distributions"):
        return _steps(estimator.estimator)
    return [estimator]
