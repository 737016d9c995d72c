"""The `ibp-lecture` command. Each branch imports what it needs, so that the others start fast."""

import argparse
import os
import subprocess
import sys
from pathlib import Path

from ibp_lecture.kit import writing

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
            _write(parser.parse_args(arguments))
    except OSError as error:
        sys.exit(f"ibp-lecture: {writing.explain(error)}")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="ibp-lecture",
        description="With no command, open the course in JupyterLab. "
        "Options such as --port 9000 go to Jupyter.",
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="[command]")
    present = commands.add_parser(
        "present",
        help="show the course as slides, with live sliders",
        epilog="Other options go to the server, which is Voila.",
    )
    present.add_argument("path", nargs="?", help="a notebook or a folder, in place of the course")
    present.add_argument("--port", type=int, metavar="N", help="listen on this port")
    present.add_argument("--no-browser", action="store_true", help="only print the address")

    def writer(name: str, purpose: str) -> argparse.ArgumentParser:
        command = commands.add_parser(name, help=purpose)
        command.add_argument("folder", type=Path, metavar="DIR")
        return command

    site = writer("site", "write the course as web pages whose sliders need no Python")
    copy = writer("copy", "copy the notebooks, never overwriting a file")
    for command in site, copy:
        command.add_argument("--student", action="store_true", help="leave out the solutions")
    writer("handout", "write the notebooks and a wheel for students, with no solutions")
    figures = writer("figures", "write the lecture's 16 figures")
    figures.add_argument("--format", choices=["pdf", "eps", "svg", "png"], default="pdf")
    return parser


def _write(options: argparse.Namespace) -> None:
    if options.command == "site":
        from ibp_lecture.kit.site.build import site_command

        site_command(options.folder, options.student)
    elif options.command == "copy":
        from ibp_lecture.kit.course import copy_command

        copy_command(options.folder, options.student)
    elif options.command == "handout":
        from ibp_lecture.kit.handout import handout_command

        handout_command(options.folder)
    else:
        from ibp_lecture.kit.figures import figures_command

        figures_command(options.folder, options.format)


def _open_lab(arguments: list[str]) -> None:
    options = []
    if hasattr(os, "geteuid") and os.geteuid() == 0 and "--allow-root" not in arguments:
        options.append("--allow-root")
    if not any("default_url" in argument for argument in arguments):
        options.append(f"--LabApp.default_url=/lab/tree/{_FIRST_NOTEBOOK}")
    _enter_course()
    _serve("jupyterlab", [*options, *arguments])


def _present(arguments: list[str]) -> None:
    options_before = ["", *arguments]
    own_path = any(
        Path(argument).exists() and (before == "--no-browser" or "=" in before or before[:1] != "-")
        for before, argument in zip(options_before, arguments, strict=False)
    )
    if not own_path:
        _enter_course()
    _serve("ibp_lecture.kit.present.server", arguments)


def _enter_course() -> None:
    from ibp_lecture.kit.course import course_folder

    os.chdir(course_folder())


def _serve(module: str, arguments: list[str]) -> None:
    command = [sys.executable, "-P", "-m", module, *arguments]
    sys.stdout.flush()
    if os.name == "posix":
        os.execv(command[0], command)  # so that Ctrl-C and other signals reach the server itself
    sys.exit(subprocess.call(command))
