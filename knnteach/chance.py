"""How unlikely it is that two students wrote the same phrases independently.

A match has two innocent causes. It may be short, or the class may show that many students write
it. Surprise is counted in bits: ten bits is about one chance in a thousand.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

# A phrase that more students share than this is common knowledge. That also bounds the work.
SHARERS = (2, 3, 4, 6, 8, 12, 16, 24, 32, 48)
UNSEEN_STUDENTS = 10  # added to the class's size, since a small class shows little of what is usual
SMALLEST_CLASS = 30  # a smaller one needs as much evidence as this
CLASS_PER_RING_MEMBER = 40
LARGEST_RING = 8


@dataclass(frozen=True)
class Scale:
    """How far a match goes by chance: `free` phrases, and a `share` of the shorter answer's.

    Each further `per_bit` phrases halve the chance.
    """

    free: float
    share: float
    per_bit: float

    def bits(self, shared: ArrayLike, size: ArrayLike) -> np.ndarray:
        beyond = np.asarray(shared) - self.free - self.share * np.asarray(size)
        return np.maximum(beyond, 0) / self.per_bit


def bits_needed(n_students: int) -> float:
    """Return the surprise that one class in a hundred would reach somewhere, by chance."""
    return math.log2(100 * math.comb(max(n_students, SMALLEST_CLASS), 2))


def surprise(phrasings: list[tuple[list[set[int]], Scale]]) -> sparse.csr_array:
    """Return the bits for each pair of answers, in the upper triangle of a matrix.

    Each of the `phrasings` has every student's phrases, of one kind. A pair is judged on those
    that at most 2 students have, then at most 3, and so on, and keeps its greatest surprise.
    """
    n = len(phrasings[0][0])
    # A few more who share a phrase may be a ring of copiers, so they don't make it usual.
    ring = min(n // CLASS_PER_RING_MEMBER, LARGEST_RING)
    bits = sparse.csr_array((n, n))
    levels = [_bits_by_length(phrases, scale) for phrases, scale in phrasings if any(phrases)]
    for most, *by_phrasing in zip(SHARERS, *levels, strict=False):
        found = sum(by_phrasing, sparse.csr_array((n, n)))
        if usual := max(most - 2 - ring, 0) / (n + UNSEEN_STUDENTS):
            found.data = np.maximum(-np.log2(usual + 2**-found.data), 0)
        bits = bits.maximum(found)
    return bits


def _bits_by_length(phrases: list[set[int]], scale: Scale) -> Iterator[sparse.csr_array]:
    students = np.repeat(np.arange(len(phrases)), [len(hers) for hers in phrases])
    distinct, columns = np.unique([one for hers in phrases for one in hers], return_inverse=True)
    has = sparse.csc_array(
        (np.ones_like(students), (students, columns)), (len(phrases), len(distinct))
    )
    sharers = has.sum(axis=0)
    shared = sparse.csr_array((len(phrases), len(phrases)))
    for fewer, most in zip((1, *SHARERS), SHARERS, strict=False):
        band = has[:, (sharers > fewer) & (sharers <= most)]
        shared = shared + sparse.triu(band @ band.T, k=1, format="csr")
        sizes = has @ (sharers <= most)
        found = shared.tocoo(copy=True)
        found.data = scale.bits(found.data, np.minimum(sizes[found.row], sizes[found.col]))
        found.eliminate_zeros()
        yield found.tocsr()
