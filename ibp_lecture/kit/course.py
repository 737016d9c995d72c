"""Find the notebooks, and hand out copies."""

from pathlib import Path

import nbformat
from nbconvert.preprocessors import TagRemovePreprocessor

_PACKAGE = Path(__file__).parents[1]
INSTALLED = (_PACKAGE / "notebooks").is_dir()  # a wheel carries the notebooks inside the package
NOTEBOOKS = (_PACKAGE if INSTALLED else _PACKAGE.parent) / "notebooks"


def copy_course(folder: Path, student: bool = False) -> tuple[list[str], list[str]]:
    """Copy the files that `folder` lacks. Return their names, and those of files that differ."""
    folder.mkdir(parents=True, exist_ok=True)
    written, kept = [], []
    for source in [*sorted(NOTEBOOKS.glob("[0-9][0-9]_*.ipynb")), NOTEBOOKS / "README.md"]:
        hide_solutions = student and source.suffix == ".ipynb"
        content = _without_solutions(source) if hide_solutions else source.read_bytes()
        target = folder / source.name
        if not target.exists():
            with target.open("xb") as file:
                file.write(content)
            written.append(source.name)
        elif target.read_bytes() != content:
            kept.append(source.name)
    return written, kept


def _without_solutions(path: Path) -> bytes:
    remove = TagRemovePreprocessor(remove_cell_tags={"solution"})
    notebook, _ = remove.preprocess(nbformat.read(path, as_version=4), {})
    return (nbformat.writes(notebook) + "\n").encode()
