# From this folder: micromamba create -f environment.yml (or: conda env create)
# conda-forge supplies the large libraries. pip adds the rest, and checks the versions that
# pyproject.toml states.
name: knnlab
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python
  - charset-normalizer
  - ipython
  - ipywidgets
  - jinja2
  - jupyterlab
  - matplotlib-base
  - numpy
  - pandas
  - pillow
  - platformdirs
  - psutil
  - scikit-learn
  - scipy
  - seaborn-base
  - threadpoolctl
  - tqdm
  - wcwidth
  - xlsxwriter
  - pip
  - pip:
      - -r requirements.txt
