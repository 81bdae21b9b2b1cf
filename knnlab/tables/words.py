"""Turn a column of sentences, in Chinese or English, into numbers: the TF-IDF of their words."""

import re
import unicodedata
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from knnlab.messages import option, tr

UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # scripts that put no space between words
WORD = re.compile(rf"([{UNSPACED}]+)|([^\W{UNSPACED}]+)")
MOST_WORDS = 2000  # in a vocabulary
MOST_SENTENCES = 20_000  # with a full vocabulary, they take 320 MB


def without_punctuation(sentence: str) -> str:
    """Return a sentence in lower case, with nothing but its words and single spaces."""
    folded = unicodedata.normalize("NFKC", sentence).casefold()
    return " ".join(match[0] for match in WORD.finditer(folded))


def words_of(sentence: str) -> list[str]:
    """Return a sentence's words. In Chinese, each character is one, and so is each pair."""
    words = []
    for run, word in WORD.findall(without_punctuation(sentence)):
        words += [word] if word else [*run, *(run[at : at + 2] for at in range(len(run) - 1))]
    return words


def holds_sentences(column: pd.Series) -> bool:
    """Say whether a column's cells often have several words, and more than a few categories."""
    if column.dtype.kind != "O":
        return False
    distinct = column.dropna().unique()
    if len(distinct) <= min(10, len(column) / 2):
        return False
    starts = [re.sub(r"\d", "", str(cell)[:200]) for cell in distinct[:200]]  # 1.5 is no sentence
    return bool(np.mean([len(words_of(start)) > 1 for start in starts]) > 0.25)


def left_out_sentences(name: Any) -> str:
    """Return the note on a column of sentences that was not asked for."""
    return tr(
        "Left out {name!r}, which holds sentences or names. To compare them by their words, pass "
        "{words}.",
        name=name,
        words=option("words", name),
    )


@dataclass(frozen=True, eq=False)
class WordCounts:
    """How often each sentence (down) uses each word (across), as a sparse matrix.

    One more row, of zeros, stands for a missing sentence. Counting learns nothing, so it is done
    once for all the folds.
    """

    counts: Any
    words: dict[str, int]  # each word's column


def count_words(name: Any, sentences: list[str], like: WordCounts | None = None) -> WordCounts:
    """Count all the words of some sentences, or only those that `like` has."""
    from sklearn.feature_extraction.text import CountVectorizer

    if like is None and not any(map(WORD.search, sentences)):
        raise ValueError(tr("Column {name!r} has no words to compare. Choose another.", name=name))
    counter = CountVectorizer(analyzer=words_of, vocabulary=like and like.words)
    return WordCounts(counter.fit_transform([*sentences, ""]), counter.vocabulary_)


class Vocabulary:
    """The commonest words of the training rows. The rarer a word is, the more it weighs."""

    def __init__(self, counts: Any) -> None:
        n_rows_with = np.bincount(counts.indices, minlength=counts.shape[1])
        size = min(MOST_WORDS, np.count_nonzero(n_rows_with))
        self.columns = np.sort(np.argsort(-n_rows_with, kind="stable")[:size])
        self.idf = 1 + np.log((1 + counts.shape[0]) / (1 + n_rows_with[self.columns]))

    def vectors(self, counts: Any) -> np.ndarray:
        """Return a vector of length 1 for each sentence, so that Euclidean ranks as cosine does.

        The last column marks a sentence with no known word. As all zeros, it would be nearer to
        every other sentence than most of them are to each other.
        """
        used = counts[:, self.columns].tocoo()
        weights = used.data * self.idf[used.col]
        lengths = np.sqrt(np.bincount(used.row, weights**2, counts.shape[0]))
        vectors = np.zeros((counts.shape[0], len(self.columns) + 1))
        vectors[used.row, used.col] = weights / lengths[used.row]
        vectors[:, -1] = lengths == 0
        return vectors
