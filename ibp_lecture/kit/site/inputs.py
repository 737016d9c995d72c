"""Observe what a notebook reads. The site's kernels load this as an IPython extension."""

import json
import os
import sys
import sysconfig
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from importlib.util import source_from_cache
from pathlib import Path
from traceback import walk_stack
from typing import Any

from ibp_lecture.kit.course import PACKAGE
from ibp_lecture.kit.site.changes import LOG, stamp

# A cell's key covers what is installed, and the system's own files differ at every look.
_IGNORED = [str(PACKAGE), *map(sysconfig.get_path, ["stdlib", "platlib"]), "/proc", "/sys", "/dev"]
_PROGRAMS = {"subprocess.Popen", "os.system", "os.posix_spawn", "os.forkpty"}
_OWN_LIBRARIES = {"ibp_lecture", "matplotlib", "numba", "numpy", "pandas", "scipy", "sklearn"}


def load_ipython_extension(_: object) -> None:
    observer = _Observer()
    sys.addaudithook(observer.hear)
    # Python raises no audit event when it is only asked whether a file is there.
    for owner, names in (os.path, "exists lexists isfile isdir"), (Path, "exists is_file is_dir"):
        for name in names.split():
            setattr(owner, name, observer.watching(getattr(owner, name)))


class _Observer:
    def __init__(self) -> None:
        self._log = Path(os.environ[LOG]).open("a", buffering=1)  # noqa: SIM115
        self._folder = Path.cwd()
        self._read: set[tuple[str, str]] = set()
        self._written: set[tuple[str, str]] = set()

    def hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            self._note("file", arguments[0], writes=arguments[2] & (os.O_WRONLY | os.O_TRUNC) > 0)
        elif event == "sqlite3.connect":
            self._note("file", arguments[0])
        elif event in ("os.listdir", "os.scandir"):
            if not sys._getframe(1).f_globals.get("__name__", "").startswith("importlib"):
                self._note("names", arguments[0] or ".")
        elif event == "http.client.connect":
            self._note("network", self._folder)
        elif _can_read_unheard(event, arguments) and not _asked_by_our_libraries():
            self._note("all", self._folder, writes=True)
            self._note("all", self._folder)

    def watching(self, question: Callable[..., bool]) -> Callable[..., bool]:
        @wraps(question)
        def asking(path: object, **options: object) -> bool:
            self._note("file", path)
            return question(path, **options)

        return asking

    def _note(self, kind: str, path: Any, writes: bool = False) -> None:
        """What the notebook writes is an input only if it also reads it, and is stamped later."""
        with suppress(TypeError, ValueError, OSError):  # a descriptor, or no path at all
            file = Path(os.fsdecode(path)).absolute()
            source = kind, source_from_cache(file) if file.suffix == ".pyc" else str(file)
            known = self._written if writes else self._read
            if source not in known and not any(map(file.is_relative_to, _IGNORED)):
                known.add(source)
                if source in self._read:
                    now = None if source in self._written else stamp(*source)
                    print(json.dumps([*source, now]), file=self._log)


def _can_read_unheard(event: str, arguments: tuple[Any, ...]) -> bool:
    """Another program, or compiled code, can open a file without an audit event."""
    if event == "import":
        module, compiled_file = arguments[:2]
        return compiled_file is not None and module not in sys.stdlib_module_names
    return event in _PROGRAMS


def _asked_by_our_libraries() -> bool:
    """Whether one of our libraries is a nearer caller than any of the user's own code.

    What they start or load opens none of the notebook's files. But they also call the user's
    figures, and what those start or load may.
    """
    for frame, _ in walk_stack(sys._getframe(2)):
        module, file = frame.f_globals.get("__name__", ""), frame.f_globals.get("__file__")
        if module.partition(".")[0] in _OWN_LIBRARIES:
            return True
        if module == "__main__" or (file and not any(map(Path(file).is_relative_to, _IGNORED))):
            return False
    return False
