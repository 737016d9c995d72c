"""Everything that a student needs, package included, with no solution cell in it."""

import csv
import sys
from base64 import urlsafe_b64encode
from hashlib import sha256
from importlib.metadata import distribution
from io import BytesIO, StringIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from ibp_lecture.kit import course
from ibp_lecture.kit.writing import write_files

_BUILD = "0student"  # shows in the wheel's name, where it must start with a digit
_WHEEL = f"""Wheel-Version: 1.0
Generator: ibp-lecture
Root-Is-Purelib: true
Build: {_BUILD}
Tag: py3-none-any
"""


def handout_command(folder: Path) -> None:
    """Write the students' notebooks, and a wheel that carries those in place of the full ones."""
    folder = folder.expanduser()
    if solved := course.with_solutions(folder.rglob("*.ipynb")):
        sys.exit(f"ibp-lecture: {solved[0]} has solutions: choose a new folder for the handout.")
    course.copy_command(folder, student=True)

    name, content = _student_wheel()
    verb = "Replaced" if (folder / name).exists() else "Wrote"
    write_files({folder / name: content})
    print(f"{verb} {name}. In that folder, students run:\n  pip install {name}\n  ibp-lecture")


def _student_wheel() -> tuple[str, bytes]:
    """The running package as a wheel, so that neither a clone nor a build tool is needed."""
    installed = distribution("ibp-lecture")
    stem = f"ibp_lecture-{installed.version}"
    files = {f"ibp_lecture/{name}": content for name, content in _package_files().items()}
    for name in "METADATA", "entry_points.txt":
        files[f"{stem}.dist-info/{name}"] = (installed.read_text(name) or "").encode()
    files[f"{stem}.dist-info/WHEEL"] = _WHEEL.encode()
    record = f"{stem}.dist-info/RECORD"
    files[record] = _record(files, record)

    with ZipFile(archive := BytesIO(), "w", ZIP_DEFLATED) as wheel:
        for name, content in files.items():
            wheel.writestr(name, content)
    return f"{stem}-{_BUILD}-py3-none-any.whl", archive.getvalue()


def _package_files() -> dict[str, bytes]:
    files = {f"notebooks/{name}": data for name, data in course.course_files(student=True).items()}
    for path in sorted(course.PACKAGE.rglob("*")):
        name = path.relative_to(course.PACKAGE)
        left_out = any(part.startswith((".", "__pycache__", "notebooks")) for part in name.parts)
        if path.is_file() and not left_out:
            files[name.as_posix()] = path.read_bytes()
    return files


def _record(files: dict[str, bytes], own_name: str) -> bytes:
    """The list of digests that an installer checks."""
    rows = csv.writer(text := StringIO())
    for name, content in files.items():
        digest = urlsafe_b64encode(sha256(content).digest()).rstrip(b"=").decode()
        rows.writerow([name, f"sha256={digest}", len(content)])
    rows.writerow([own_name, "", ""])
    return text.getvalue().encode()
