"""The site's folder, which changes only once a whole build has succeeded."""

import json
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Self

from ibp_lecture.kit.writing import write_files

_MANIFEST = "ibp-lecture-site.json"  # the files that we wrote, with their digests
_STAGE = ".ibp-lecture-build-"
_HARMLESS = {".git", "CNAME", ".DS_Store", "Thumbs.db", "desktop.ini"}  # left as they are


class FolderError(Exception):
    """The folder holds something that a build could destroy. The message is for the user."""


def digest(content: bytes) -> str:
    return sha256(content).hexdigest()[:16]


class SiteFolder:
    """Within `with`, name each file of the new site, by `write` or `keep`."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.written = 0
        self._old = _read_manifest(root / _MANIFEST)
        self._new: dict[str, str] = {}
        self._present = [self._ours(name) for name in _files_in(root)] if root.exists() else []

    def __enter__(self) -> Self:
        self._is_new = not self.root.exists()
        self.root.mkdir(parents=True, exist_ok=True)
        for abandoned in self.root.glob(f"{_STAGE}*"):
            shutil.rmtree(abandoned)
        self._stage = Path(tempfile.mkdtemp(prefix=_STAGE, dir=self.root))
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        try:
            if failure is None:
                self._commit()
        finally:
            shutil.rmtree(self._stage, ignore_errors=True)
            if self._is_new:
                with suppress(OSError):  # it goes only if it is empty
                    self.root.rmdir()

    def read(self, name: str) -> bytes | None:
        """A file of the last site, if it is still as it was written."""
        with suppress(OSError):
            content = (self.root / name).read_bytes() if name in self._old else b""
            if digest(content) == self._old.get(name):
                return content
        return None

    def keep(self, name: str) -> bool:
        """Carry a file over from the last site, if that has it whole."""
        if self.read(name) is None:
            return False
        self._new[name] = self._old[name]
        return True

    def write(self, name: str, content: bytes) -> None:
        self._new[name] = digest(content)
        if self.read(name) != content:
            (self._stage / name).parent.mkdir(parents=True, exist_ok=True)
            (self._stage / name).write_bytes(content)

    def size(self) -> int:
        return sum((self.root / name).stat().st_size for name in self._new)

    def _ours(self, name: str) -> str:
        """The name of a file that is present, unless it is someone else's work."""
        if name not in self._old and not (self._old and name == _MANIFEST):
            raise FolderError(
                f"{self.root} holds {name}, which is not part of a site that ibp-lecture "
                "wrote. Choose a new or empty folder."
            )
        if name.endswith(".ipynb") and self.read(name) is None:
            raise FolderError(
                f"{self.root / name} was changed after the site was built, and would be "
                "overwritten. Move it elsewhere first."
            )
        return name

    def _commit(self) -> None:
        """Pages move last, so at every moment each page finds the files that it names."""
        staged = list(_files_in(self._stage))
        self._write_manifest(self._new | self._old)  # if this is cut short, all are still ours
        for name in sorted(staged, key=lambda name: ("/" not in name, name)):
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self._stage / name).replace(self.root / name)
        for name in set(self._present) - {*self._new, _MANIFEST}:
            (self.root / name).unlink(missing_ok=True)
            with suppress(OSError):
                (self.root / name).parent.rmdir()
        self._write_manifest(self._new)
        self.written = len(staged)

    def _write_manifest(self, files: dict[str, str]) -> None:
        write_files({self.root / _MANIFEST: json.dumps(files, indent=0, sort_keys=True).encode()})


def _read_manifest(path: Path) -> dict[str, str]:
    try:
        return dict(json.loads(path.read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return {}


def _files_in(folder: Path, prefix: str = "") -> Iterator[str]:
    """Links count as files, and are not followed. `._` files are macOS's, on a USB stick."""
    for path in sorted(folder.iterdir()):
        if path.name in _HARMLESS or path.name.startswith((_STAGE, "._")):
            continue
        if path.is_dir() and not path.is_symlink():
            yield from _files_in(path, f"{prefix}{path.name}/")
        else:
            yield prefix + path.name
