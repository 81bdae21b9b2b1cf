"""What a reader must know beside a score."""

import numpy as np

from knnlab.evaluation.experiment import Experiment
from knnlab.evaluation.trial import Trial
from knnlab.messages import first_few, is_command_line, ntr, option, sentences, tr
from knnlab.preprocessing import medians
from knnlab.tables.columns import Columns


def about_classes(experiment: Experiment) -> list[str]:
    """Name the classes that can't be in every fold."""
    counts, n_folds = np.bincount(experiment.labels), experiment.n_folds
    rare = np.flatnonzero(counts < (n_folds if n_folds <= 20 else 10))
    if not len(rare):
        return []
    names, rows = first_few(experiment.classes[rare].tolist()), first_few(counts[rare].tolist())
    return [
        tr(
            "Classes with fewer rows than the {n_folds} folds: {names} (rows: {rows}). Their "
            "recall is only a rough guide.",
            n_folds=n_folds,
            names=names,
            rows=rows,
        )
    ]


def about_range(ks: list[int], best_k: int) -> list[str]:
    """Say when a better k may lie outside those tried."""
    if len(ks) > 1 and best_k == ks[-1]:
        return [
            tr(
                "The best k, {best_k}, is the largest tried. A larger one may do better.",
                best_k=best_k,
            )
        ]
    if len(ks) > 1 and best_k == ks[0] > 1:
        return [
            tr(
                "The best k, {best_k}, is the smallest tried. A smaller one may do better.",
                best_k=best_k,
            )
        ]
    return []


def about_scale(table: Columns | None, method: object, metric: str) -> list[str]:
    """Name an unscaled feature that makes nearly all of the distance."""
    if table is None or method is not None or metric == "hamming":
        return []
    sample = table.take(np.arange(0, len(table.numbers), 1 + len(table.numbers) // 5000))
    numbers = sample.numbers
    if table.may_be_missing:
        numbers = np.where(np.isnan(numbers), medians(numbers), numbers)
    spreads = numbers.var(axis=0, dtype=float).tolist()
    for codes in sample.codes.T:  # the summed variance of its one-hot columns
        spreads.append(1 - np.sum((np.bincount(codes + 1) / len(codes)) ** 2))
    if np.count_nonzero(spreads) < 2 or max(spreads) < 0.9 * sum(spreads):
        return []
    name = table.name(table.positions()[np.argmax(spreads)])
    return [
        tr(
            "Column {name!r} makes {share:.1%} of the squared distance, so the others hardly "
            "count. To scale them alike, pass {preprocess}.",
            name=name,
            share=max(spreads) / sum(spreads),
            preprocess=option("preprocess", "standard"),
        )
    ]


def about_editing(trial: Trial) -> list[str]:
    """Name the classes that editing removed."""
    if not trial.preparation.lost_classes:
        return []
    listed = first_few(trial.experiment.classes[sorted(trial.preparation.lost_classes)].tolist())
    return [
        tr("In some folds, editing removed every row of these classes: {listed}.", listed=listed)
    ]


def about_giveaways(names: list[object], accuracy_without: float) -> list[str]:
    """Name the columns that give the class, with the score that the others earn."""
    return [
        ntr(
            "Column {names} alone gives the class. Without it, the accuracy is {accuracy:.1%}. "
            "Leave it out, unless you would know it for a new row: otherwise this score is a leak.",
            "Columns {names} alone give the class. Without them, the accuracy is {accuracy:.1%}. "
            "Leave them out, unless you would know them for a new row: otherwise this score is a "
            "leak.",
            len(names),
            names=first_few(names),
            accuracy=accuracy_without,
        )
    ]


def about_near_copies(n_rows: int, split: float, together: float, folds_given: bool) -> list[str]:
    """Give the accuracy with near-copies split between folds, and with them kept together."""
    values = {"count": n_rows, "split": split, "together": together}
    if folds_given:
        return [
            tr(
                "Your folds ignore that {count} rows have near-copies, which is a leak. In one "
                "fold with them, the accuracy is {together:.1%}, not {split:.1%}. Pass a count, "
                "such as folds=10, to keep them together.",
                **values,
            )
        ]
    return [
        tr(
            "{count} rows have near-copies, as if from one subject, so each stays in one fold "
            "with them. The accuracy is then {together:.1%}. Ordinary folds give {split:.1%}, "
            "which holds only for new rows that have near-copies here too.",
            **values,
        )
    ]


def about_ids(names: list[object], subject: object, accuracy: float, other: float) -> list[str]:
    """Give the accuracy of the table as it came. `names` are the ids that could be features."""
    values = {"accuracy": accuracy, "other": other}
    if not names:
        return [
            tr(
                "With the groups split between folds, the accuracy would be {other:.1%}, not "
                "{accuracy:.1%}. They come from {name!r}: drop that column, unless it says whose "
                "each row is.",
                name=subject,
                **values,
            )
        ]
    return [
        ntr(
            "With {names} as a feature, the accuracy would be {other:.1%}, not {accuracy:.1%}. "
            "For an id, that score is false. Only if it describes the rows, pass {keep}.",
            "With {names} as features, the accuracy would be {other:.1%}, not {accuracy:.1%}. For "
            "ids, that score is false. Only if they describe the rows, pass {keep}.",
            len(names),
            names=first_few(names),
            keep=_naming("keep", names),
            **values,
        )
    ]


def about_suspects(names: list[object]) -> list[str]:
    """Name the features that may be ids, though the score doesn't depend on it."""
    return [
        ntr(
            "Column {names} may be an id. It is used as a feature, since the accuracy is about "
            "the same either way.",
            "Columns {names} may be ids. They are used as features, since the accuracy is about "
            "the same either way.",
            len(names),
            names=first_few(names),
        )
    ]


def id_or_measurement(names: list[object], subject: object, as_feature: float, as_id: float) -> str:
    """Ask what some columns are, with both scores and the remedies."""
    row_ids = [name for name in names if name != subject]
    parts = [
        ntr(
            "Column {names} may be an id, and the score depends on whether it is. As a feature it "
            "gives an accuracy of {as_feature:.1%}, and as an id {as_id:.1%}. If it is a "
            "measurement, pass {keep}.",
            "Columns {names} may be ids, and the score depends on whether they are. As features "
            "they give an accuracy of {as_feature:.1%}, and as ids {as_id:.1%}. If they are "
            "measurements, pass {keep}.",
            len(names),
            names=first_few(names),
            as_feature=as_feature,
            as_id=as_id,
            keep=_naming("keep", names),
        )
    ]
    if subject is not None:
        parts.append(
            tr(
                "If {name!r} identifies a subject, such as a patient, pass {groups}.",
                name=subject,
                groups=option("groups", subject),
            )
        )
    if row_ids and is_command_line():
        parts.append(
            tr(
                "To leave out what only tells the rows apart, pass {drop}.",
                drop=_naming("drop", row_ids),
            )
        )
    elif row_ids:
        parts.append(
            tr(
                "To leave out what only tells the rows apart, use X.drop(columns={names}), or "
                "give read_dataset {drop}.",
                names=row_ids,
                drop=_naming("drop", row_ids),
            )
        )
    if not is_command_line():
        parts.append(tr("For compare or an explorer, give the option to read_dataset or Dataset."))
    return sentences(*parts)


def _naming(name: str, columns: list[object]) -> str:
    return option(name, columns[0] if len(columns) == 1 else columns)
