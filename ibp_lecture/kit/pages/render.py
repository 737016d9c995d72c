"""Fill the templates of the title page and of a lesson."""

from collections.abc import Mapping
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ibp_lecture.kit.pages.cutter import Page
from ibp_lecture.kit.pages.lessons import Lesson

_KIT = Path(__file__).parents[1]
_PLAYER = _KIT.parent / "classroom" / "live" / "player"
_TEMPLATES = Environment(
    loader=FileSystemLoader(_KIT / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def assets() -> dict[str, Path]:
    """The scripts, style sheets and fonts, by their addresses under `assets/`."""
    web = _KIT / "web"
    files = {path.relative_to(web).as_posix(): path for path in web.rglob("*") if path.is_file()}
    return files | {
        name: _PLAYER / name for name in ("queue.js", "tour.js", "player.js", "player.css")
    }


def index_page(lessons: list[Lesson], plans: list[Lesson], server: str | None = None) -> str:
    """With the root address of a `server`, the page is for `present`; without, for the site."""
    template = _TEMPLATES.get_template("index.html")
    return template.render(lessons=lessons, plans=plans, server=server)


def lesson_page(lesson: Lesson, sections: str, server: str | None = None, outline: str = "") -> str:
    template = _TEMPLATES.get_template("lesson.html")
    return template.render(lesson=lesson, sections=sections, server=server, outline=outline)


def sections(pages: list[Page]) -> str:
    return _TEMPLATES.get_template("sections.html").render(pages=pages)


def widget_page(config: Mapping[str, object], output: Mapping[str, object]) -> str:
    return _TEMPLATES.get_template("widget.html").render(config=config, output=output)
