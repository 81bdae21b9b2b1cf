"""The answers of `knnlab.search` and `knnlab.voting`, sooner and in bounded memory.

No shortcut here chooses a neighbour. A kd-tree or a screen only rules out rows that are
certainly too far, and `knnlab.distances.distance` ranks the rest.

Start at `index`, which searches by `direct`, `tree`, `scan` or `cells`. They return `pairs`, which
`votes` counts at one k and `sweep` at many. Cross-validation starts at `routes`.
"""

import numpy as np

from knnlab.fast.index import Index
from knnlab.fast.pairs import Pairs
from knnlab.fast.sweep import at_every_k, verdicts
from knnlab.fast.votes import exactly, mean_values, vote, vote_shares

# Linux's malloc keeps free memory up to twice the largest block yet freed (see `man mallopt`).
# Free a large one now, or a middling job spends a third of its time on getting its pages back.
np.empty(2**24, np.uint8)

__all__ = [
    "Index",
    "Pairs",
    "at_every_k",
    "exactly",
    "mean_values",
    "verdicts",
    "vote",
    "vote_shares",
]
