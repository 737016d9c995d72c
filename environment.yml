# conda env create -f environment.yml && conda activate ibp-lecture && ibp-lecture
name: ibp-lecture
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - ipywidgets>=8.1
  - matplotlib-base>=3.10
  - nbconvert>=7.16
  - nbval>=0.11
  - numba>=0.61
  - numpy>=2.0
  - pandas>=2.2
  - scikit-learn>=1.6
  - scipy>=1.15
  - pip
  # pip brings JupyterLab, because conda-forge can lag behind the 4.7 that the sliders need.
  - pip:
      - -e .[present]
