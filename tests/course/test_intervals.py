"""A comparison's figure shows no accuracy that is impossible."""

import matplotlib.pyplot as plt
import pandas as pd
import pytest

from knnlab.plots import plot_comparison


@pytest.mark.parametrize("datasets", [["a", "b"], ["a", "a"]])
def test_an_interval_ends_at_0_and_at_1(datasets):
    columns = {"accuracy": [0.98, 0.02], "margin": 0.05, "baseline": 0.5, "preprocess": "none"}
    ax = plot_comparison(pd.DataFrame({"dataset": datasets, **columns}))
    lines = [line for drawn in ax.containers for line in drawn.lines[2][0].get_segments()]
    assert [x for line in lines for x in line[:, 0]] == pytest.approx([0.93, 1, 0, 0.07])
    plt.close(ax.figure)
