"""A lesson plan: a Markdown list of links to notebooks and their sections, shown as one deck."""

import re
from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass, replace
from html import escape
from pathlib import Path
from urllib.parse import unquote

from bs4 import Tag

from ibp_lecture.kit.pages.cutter import Page, for_slides
from ibp_lecture.kit.pages.lessons import Lesson, LessonError, notebooks_in
from ibp_lecture.kit.pages.markup import element

SUFFIX = ".plan.md"

_HEADING = re.compile(r"#+ +(.*?)[ #]*$")
_SUBTITLE = re.compile(r"\*\*([^*]+)\*\* *$")
_BULLET = re.compile(r"( *)(?:[-*+]|\d+[.)])\s+(?=.*(?:\]\((?!\w+://)|\.ipynb))")
_LINK = re.compile(
    r"[*_]*\[.*?\]\(<?(?:\./)?(?P<notebook>[^#]*?\.ipynb)(?:#(?P<anchor>(?:[^()]|\(.*?\))*?))?>?\)"
    r"[*_]*(?:[\s,:(–—-]*(?P<minutes>\d+(?:\.\d+)?)(?: *min\w*)?\)?)?"
)


@dataclass(frozen=True)
class Item:
    line: int
    notebook: Path
    anchor: str  # empty for the whole notebook
    minutes: float


@dataclass(frozen=True)
class Plan:
    path: Path
    title: str
    subtitle: str
    items: list[Item]

    @property
    def notebooks(self) -> list[Path]:
        return list(dict.fromkeys(item.notebook for item in self.items))

    def lesson(self) -> Lesson:
        """What the title page says of it."""
        return Lesson(self.path, self.title, minutes=round(sum(i.minutes for i in self.items)))


def plans_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob(f"*{SUFFIX}") if not path.name.startswith("."))


def read_plan(path: Path) -> Plan:
    try:
        lines = path.read_text("utf-8-sig").splitlines()
    except (OSError, UnicodeError) as error:
        raise LessonError(f"cannot read {path.name} as UTF-8 text: {error}") from error
    items, beside = [], {each.name: each for each in notebooks_in(path.parent)}
    for number, link in _links(lines).items():
        where = f"{path.name}, line {number + 1}"
        if link is None:
            raise LessonError(f"{where}: write an item as - [Name](NOTEBOOK.ipynb#Section) MINUTES")
        if (name := unquote(link["notebook"])) not in beside:
            raise LessonError(f"{where}: there is no {name} here, only {', '.join(beside)}.")
        anchor, minutes = unquote(link["anchor"] or ""), float(link["minutes"] or 0)
        items.append(Item(number + 1, beside[name], anchor, minutes))
    if not items:
        raise LessonError(f"{path.name} has no item, such as - [Name](NOTEBOOK.ipynb#Section) 5")
    opening = lines[: items[0].line]
    title = _first(_HEADING, opening) or path.name.removesuffix(SUFFIX)
    return Plan(path, title, _first(_SUBTITLE, opening), items)


def without_notes(text: str) -> str:
    """The plan's introduction, headings and items. All else is for the lecturer."""
    lines = text.removeprefix("\ufeff").splitlines()
    links = _links(lines)
    kept = lines[: min(links, default=len(lines))]
    for number, line in list(enumerate(lines))[len(kept) :]:
        if number in links:
            kept.append(line[: link.end()] if (link := links[number]) else line)
        elif _HEADING.match(line):
            kept += ["", line, ""]
    return "\n".join(kept).rstrip() + "\n"


def plan_pages(plan: Plan, pages: Mapping[Path, list[Page]]) -> list[Page]:
    """The plan's title, and then what each item picks from the `pages` of its notebook."""
    deck = [Page("title", "item-0", [element(f"<h1>{escape(plan.title)}</h1>")])]
    if plan.subtitle:
        deck[0].blocks.append(element(f"<p><strong>{escape(plan.subtitle)}</strong></p>"))
    for number, item in enumerate(plan.items, 1):
        titles = (page.blocks[0] for page in pages[item.notebook] if page.kind == "title")
        lesson = next(map(Tag.get_text, titles), item.notebook.stem)
        for page in _section(plan, item, for_slides(pages[item.notebook])):
            blocks = list(map(copy, page.blocks))
            deck.append(replace(page, id=f"item-{number}-{page.id}", blocks=blocks))
            deck[-1].blocks[0].attrs |= {"data-item": str(number), "data-lesson": lesson}
            if page.kind == "figure":
                deck[-1].blocks[0]["data-section"] = deck[-1].id
    return deck


def _first(pattern: re.Pattern[str], lines: list[str]) -> str:
    return next((found[1] for line in lines if (found := pattern.match(line))), "")


def _links(lines: list[str]) -> dict[int, re.Match[str] | None]:
    """The items by line, with None for one that is mistyped. A list under an item is a note."""
    bullets = {number: found for number, line in enumerate(lines) if (found := _BULLET.match(line))}
    indent = min((len(bullet[1]) for bullet in bullets.values()), default=0)
    return {
        number: _LINK.match(lines[number], bullet.end())
        for number, bullet in bullets.items()
        if len(bullet[1]) < indent + 2
    }


def _section(plan: Plan, item: Item, pages: list[Page]) -> list[Page]:
    """A section runs from its heading to the next of the same level, or of a higher one."""
    if not item.anchor:
        return pages
    openings = enumerate(page.blocks[0] for page in pages)
    headings = {k: block for k, block in openings if re.fullmatch("h[1-6]", block.name)}
    anchors = [str(heading.get("data-anchor")) for heading in headings.values()]
    if item.anchor not in anchors:
        raise LessonError(
            f"{plan.path.name}, line {item.line}: the slides of {item.notebook.name} have no "
            f"section #{item.anchor}. Its sections are {', '.join(f'#{a}' for a in anchors)}."
        )
    start = list(headings)[anchors.index(item.anchor)]
    ends = (k for k, block in headings.items() if k > start and block.name <= headings[start].name)
    return pages[start : next(ends, None)]
