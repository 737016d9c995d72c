"""The `ibp-lecture` command."""

import argparse
import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

from ibp_lecture.kit import course
from ibp_lecture.kit.figures import write_figures

_FIRST_NOTEBOOK = "01_indian_buffet_process.ipynb"


def main() -> None:
    parser, arguments = _parser(), sys.argv[1:]
    # Jupyter's options can take values, as in `--port 9000`, which must not be read as commands.
    for_jupyter = not arguments or (
        arguments[0][:1] == "-" and arguments[0] not in ("-h", "--help")
    )
    try:
        if for_jupyter:
            _open_lab(arguments)
        elif arguments[0] == "present" and not {"-h", "--help"} & set(arguments):
            _present(arguments[1:])
        else:
            options = parser.parse_args(arguments)
            if options.command == "copy":
                _copy(options.folder, options.student)
            else:
                paths = write_figures(options.folder, options.format)
                print(f"Wrote {len(paths)} {options.format} figures.")
    except OSError as error:
        sys.exit(
            f"ibp-lecture: cannot write {error.filename} ({error.strerror}): "
            "choose a folder that you can write to."
        )


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="ibp-lecture",
        description="With no command, open the course in JupyterLab. "
        "Options such as --port 9000 go to Jupyter.",
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="[command]")
    commands.add_parser("present", help="serve the course through Voila, with the code hidden")
    copy = commands.add_parser("copy", help="copy the notebooks, never overwriting a file")
    copy.add_argument("folder", type=Path, metavar="DIR")
    copy.add_argument("--student", action="store_true", help="leave out the solutions")
    figures = commands.add_parser("figures", help="write the lecture's 16 figures")
    figures.add_argument("folder", type=Path, metavar="DIR")
    figures.add_argument("--format", choices=["pdf", "eps", "svg", "png"], default="pdf")
    return parser


def _copy(folder: Path, student: bool = False) -> None:
    written, kept = course.copy_course(folder, student)
    files = "1 file" if len(written) == 1 else f"{len(written)} files"
    print(f"Copied {files}." if written else "Nothing new to copy.")
    for name in kept:
        print(f"Kept your {name}, which differs. To get a fresh one, rename or delete it.")
    if student and any(name.endswith(".ipynb") for name in kept):
        print("A notebook that was kept may still hold its solutions.")


def _course_folder() -> Path:
    """A clone's own notebooks, or else copies in the current folder."""
    if not course.INSTALLED:
        return course.NOTEBOOKS
    _copy(Path.cwd())
    return Path.cwd()


def _open_lab(arguments: list[str]) -> None:
    options = []
    if hasattr(os, "geteuid") and os.geteuid() == 0 and "--allow-root" not in arguments:
        options.append("--allow-root")
    if not any("default_url" in argument for argument in arguments):
        options.append(f"--LabApp.default_url=/lab/tree/{_FIRST_NOTEBOOK}")
    _serve("jupyterlab", [*options, *arguments])


def _present(arguments: list[str]) -> None:
    if find_spec("voila") is None:
        sys.exit(
            "ibp-lecture: present needs Voila: run `pip install voila`, "
            "or in a clone `uv run --extra present ibp-lecture present`."
        )
    _serve("ibp_lecture.kit.projector", arguments)


def _serve(module: str, arguments: list[str]) -> None:
    os.chdir(_course_folder())
    command = [sys.executable, "-P", "-m", module, *arguments]
    sys.stdout.flush()
    if os.name == "posix":
        os.execv(command[0], command)  # so that Ctrl-C and other signals reach the server itself
    sys.exit(subprocess.call(command))
