"""Settings shared by the unit tests, the docs' examples and the notebooks under nbval."""

import os

import pytest

from knnlab.messages.language import languages

# Whether a progress bar appears depends on the machine's speed. Kernels inherit this.
os.environ["TQDM_DISABLE"] = "1"
os.environ["KNNLAB_LANG"] = "en"  # whatever the system's language is
# Each worker has one core, which several threads would only fight over.
if "PYTEST_XDIST_WORKER" in os.environ:
    os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"

pytest_plugins = ["made_up_language"]

# Started first, so that no worker is left to finish one of them alone.
LONGEST = ("test_installed", "test_copy_runs", "test_browser", "test_course_labs", "test_limits")


@pytest.fixture(autouse=True)
def scratch_folder_for_docs(request, tmp_path, monkeypatch):
    if isinstance(request.node, pytest.DoctestItem):
        monkeypatch.chdir(tmp_path)


@pytest.hookimpl(tryfirst=True)  # before -m chooses by the marks
def pytest_collection_modifyitems(config, items):
    translations = [config.rootpath / "notebooks" / language for language in languages()]
    for item in items:
        if any(map(item.path.is_relative_to, translations)):
            item.add_marker(pytest.mark.slow)
    items.sort(key=lambda item: item.path.stem not in LONGEST)
    skip_what_needs_the_workbook(items)


def skip_what_needs_the_workbook(items):
    """Tests use no network, so lesson 8 runs only where its data is already present."""
    from knnlab.datasets.cardiotocography import find_workbook

    if find_workbook() is None:
        reason = "lesson 8 needs CTG.xls: run `knnlab fetch`, or name its folder in KNNLAB_DATA"
        for item in items:
            if item.path.name.startswith("08_") or item.get_closest_marker("needs_ctg"):
                item.add_marker(pytest.mark.skip(reason=reason))


def pytest_sessionstart():
    """On a desktop, a test's figure would otherwise get a window."""
    import matplotlib  # not at the top, as numpy must load after the threads are set

    matplotlib.use("agg")
