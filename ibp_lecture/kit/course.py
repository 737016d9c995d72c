"""Find the notebooks, and hand out copies."""

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from copy import deepcopy
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from ibp_lecture.kit.writing import write_files

PACKAGE = Path(__file__).parents[1]
INSTALLED = (PACKAGE / "notebooks").is_dir()  # a wheel carries the notebooks inside the package
NOTEBOOKS = (PACKAGE if INSTALLED else PACKAGE.parent) / "notebooks"

_MARKER = ".ibp-lecture-student"
_MARKER_TEXT = b"Notebooks that ibp-lecture copies into this folder have no solutions.\n"


def course_folder() -> Path:
    """A clone's own notebooks, or else copies in the current folder."""
    if not INSTALLED:
        return NOTEBOOKS
    copy_command(Path.cwd())
    return Path.cwd()


def copy_command(folder: Path, student: bool = False) -> None:
    """Copy the course, without solutions into a student's folder, and say what was done."""
    folder = folder.expanduser()
    if not student and is_a_students(folder):
        student = True
        print("This is a student's folder, so its notebooks have no solutions.")

    written, kept = copy_course(folder, student)
    files = "1 file" if len(written) == 1 else f"{len(written)} files"
    print(f"Copied {files}." if written else "Nothing new to copy.")
    _report_kept([folder / name for name in kept])
    if student and (solved := with_solutions(folder.glob("*.ipynb"))):
        print(f"There are still solutions in {_listed(solved)}.")


def copy_course(folder: Path, student: bool = False) -> tuple[list[str], list[str]]:
    """Copy the files that `folder` lacks. Return their names, and those of files that differ."""
    files = course_files(student)
    missing = [name for name in files if not os.path.lexists(folder / name)]
    write_files({folder / name: files[name] for name in missing})
    if student and not (folder / _MARKER).exists():
        with suppress(OSError):  # a complete folder may be read-only
            write_files({folder / _MARKER: _MARKER_TEXT})
    return missing, [name for name in files if _read(folder / name) != files[name]]


def course_files(student: bool = False) -> dict[str, bytes]:
    """The notebooks and their index, by file name."""
    files = {}
    for path in sorted(NOTEBOOKS.glob("[0-9][0-9]*_*.ipynb")):
        if student:
            notebook = without_solutions(nbformat.read(path, as_version=4))
            files[path.name] = (nbformat.writes(notebook) + "\n").encode()
        else:
            files[path.name] = path.read_bytes()
    return files | {"README.md": (NOTEBOOKS / "README.md").read_bytes()}


def without_solutions(notebook: NotebookNode) -> NotebookNode:
    """A copy of `notebook` that lacks the cells tagged `solution`."""
    copy = deepcopy(notebook)
    copy.cells = [cell for cell in copy.cells if "solution" not in cell.metadata.get("tags", [])]
    return copy


def with_solutions(notebooks: Iterable[Path]) -> list[Path]:
    return sorted(path for path in notebooks if "solution" in _tags(path))


def is_a_students(folder: Path) -> bool:
    """Whether `folder` was handed out without solutions.

    Its marker says so. A hidden file is easily lost on the way, so the notebooks also tell, under
    any name: those in the folder, or if it has none, those that were moved one folder down.
    """
    if (folder / _MARKER).exists():
        return True
    here = folder.glob("*.ipynb")
    below = (path for path in folder.glob("*/*.ipynb") if not path.with_name(_MARKER).exists())
    for notebooks in here, below:
        solved = ["solution" in tags for tags in map(_tags, notebooks) if "exercise" in tags]
        if solved:
            return solved.count(False) >= solved.count(True)
    return False


def _report_kept(paths: list[Path]) -> None:
    damaged = [path for path in paths if path.suffix == ".ipynb" and _cells(path) is None]
    changed = [path for path in paths if path not in damaged]
    fresh = "To get a fresh one, rename or delete yours, and run this again."
    if changed:
        differ = "differs" if len(changed) == 1 else "differ"
        print(f"Kept your {_listed(changed)}, which {differ} from this version's. {fresh}")
    for path in damaged:
        print(f"Kept your {path.name}, but it is not a whole notebook and will not open. {fresh}")


def _tags(path: Path) -> set[str]:
    """The cell tags of one of this course's notebooks. Any other file has none."""
    cells = _cells(path) if b"ibp_lecture" in _read(path) else None
    return {tag for cell in cells or [] for tag in cell.get("metadata", {}).get("tags", [])}


def _cells(path: Path) -> list[dict] | None:
    try:
        return json.loads(_read(path))["cells"]
    except (ValueError, KeyError, TypeError):
        return None


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError:  # a broken link, or someone else's file
        return b""


def _listed(paths: list[Path]) -> str:
    return ", ".join(path.name for path in paths)
