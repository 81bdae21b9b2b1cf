"""What Chinese figures, explorers and exports show."""

import subprocess
import sys

import nbformat
import pandas as pd
import pytest
from matplotlib.figure import Figure
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from knnlab import Dataset, load_dataset
from knnlab.explorers import explore_k, explore_playground
from knnlab.export.document import export_html
from knnlab.messages.language import current_language, speaking
from knnlab.plots import plot_comparison, plot_confusion, plot_points

NO_SYSTEM_FONTS = """
import io, warnings
import matplotlib as mpl
from matplotlib.font_manager import fontManager

fontManager.ttflist = [f for f in fontManager.ttflist if f.fname.startswith(mpl.get_data_path())]
mpl.use("agg")
import matplotlib.pyplot as plt
from knnlab import load_dataset
from knnlab.cli import main
from knnlab.messages import use_language
from knnlab.plots import plot_points, use_style

use_language("zh")
warnings.filterwarnings("error", "Glyph")
for kind in "png", "svg", "pdf":
    main(["cv", "iris", "--plot", f"curve.{kind}"])

iris, ax = load_dataset("iris"), plt.subplots()[1]  # as in a lab, which has no use_style()
plot_points(iris.X.iloc[:, :2], iris.y, ax=ax).set(xlabel="喙长")
plt.savefig(io.BytesIO())

use_style()
ax = plt.subplots()[1]
ax.loglog([0.01, 1], [1, 100], label="距离")
ax.set(xlabel="样本数", ylabel="$x^2$")
ax.set_title("粗体", weight="bold")
ax.legend()
plt.savefig(io.BytesIO())
"""


@pytest.fixture
def chinese():
    with speaking("zh"):
        yield


def words_of(X, y):
    ax = plot_points(X, y, ax=Figure().subplots())
    return ax.get_xlabel(), ax.get_legend().get_texts()[0].get_text()


def test_only_a_bundled_table_gets_meanings(chinese):
    glass = load_dataset("glass")
    X = glass.X[["K", "Na"]]
    assert words_of(X, glass.y) == ("钾（K）", "建筑浮法玻璃（building_float）")
    assert words_of(X[:2], ["container", "truck"]) == ("K", "container")
    with speaking("en"):
        assert words_of(X, glass.y) == ("K", "building_float")


def test_a_confusion_matrix_is_worded_and_its_table_is_not(chinese):
    counts = pd.DataFrame([[3, 1], [0, 4]], ["mine", "rock"], ["mine", "rock"])
    ax = plot_confusion(counts, ax=Figure().subplots())
    assert [tick.get_text() for tick in ax.get_yticklabels()] == ["水雷", "岩石"]
    assert list(counts.index) == list(counts.columns) == ["mine", "rock"]


@pytest.mark.parametrize(("baseline", "title"), [(1 / 3, "鸢尾花 iris"), (0.6, "iris")])
def test_her_file_may_have_a_bundled_name(baseline, title, chinese):
    row = {"dataset": "iris", "preprocess": "standard", "accuracy": 0.9, "margin": 0.1}
    ax = plot_comparison(pd.DataFrame([row | {"baseline": baseline}]), ax=Figure().subplots())
    assert ax.get_title() == title


def test_an_explorer_shows_meanings_and_keeps_its_values(chinese):
    explorer = explore_k("iris", query={"sepal_length_cm": 5, "sepal_width_cm": 3.4})
    assert (explorer["data"], explorer["metric"]) == ("iris", "euclidean")
    assert explorer.controls["metric"].label == "欧氏距离（euclidean）"
    assert explorer.view.panels[0].across.title == "花萼长度（cm）"
    assert explorer.view.headline.endswith("山鸢尾（setosa）")
    hers = Dataset("glass", pd.DataFrame({"K": range(12)}), ["mine", "yours"] * 6)
    assert explore_k(hers).view.panels[0].across.title == "K"


def test_the_playground_gives_its_columns_in_english(chinese):
    playground = explore_playground("two scales")
    assert playground.view.panels[0].across.title == "年龄（岁）"
    assert playground.dataset().X.columns[0] == "age (years)"


def test_an_export_speaks_the_notebooks_language(tmp_path):
    answer = new_markdown_cell("因为", metadata={"tags": ["discussion"]})
    nbformat.write(
        new_notebook(cells=[new_code_cell('use_language("zh")'), answer]), tmp_path / "a"
    )
    with speaking("en"):
        page = export_html(tmp_path / "a").path.read_text("utf-8")
        assert current_language() == "en"
    assert '<html lang="zh' in page and "结果与原因" in page


@pytest.mark.slow
def test_no_figure_needs_a_font_of_the_system(tmp_path):
    command = [sys.executable, "-X", "utf8", "-c", NO_SYSTEM_FONTS]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert run.returncode == 0, run.stderr
    assert [line for line in run.stderr.splitlines() if not line.startswith("已保存")] == []
    assert len(list(tmp_path.glob("curve.*"))) == 3
