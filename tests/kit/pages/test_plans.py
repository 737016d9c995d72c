"""A plan picks pages, in its own order, and keeps the lecturer's notes to itself."""

import pytest

from ibp_lecture.kit.pages.cutter import cut
from ibp_lecture.kit.pages.lessons import LessonError, read_notebook
from ibp_lecture.kit.pages.plans import plan_pages, read_plan, without_notes
from tests.support.authoring import text, write

LESSON = ["# Title", "## One (a)\n\nw1", "### Inner\n\nw2", "## Café au lait\n\nw3", "## End\n\nw4"]
NOTED = """# Visit

Before the items.

- [One](a.ipynb#One-(a)) 3 secret aside
  secret note
  - [secret link](a.ipynb#End)
secret lazy line

secret paragraph

## Part two
1. [End](a.ipynb#End) 2.5 minutes
"""


@pytest.fixture
def plan(tmp_path):
    for name in "a.ipynb", "my talk.ipynb":
        write(tmp_path / name, list(map(text, LESSON)))

    def plan(words):
        (tmp_path / "own.plan.md").write_bytes(words.encode())
        return read_plan(tmp_path / "own.plan.md")

    return plan


def shown(plan):
    whole = {path: cut(read_notebook(path), path.parent, None) for path in plan.notebooks}
    pages = plan_pages(plan, whole)
    assert len({page.id for page in pages}) == len(pages)
    return [page.blocks[-1].get_text() for page in pages]


@pytest.mark.parametrize(
    ("item", "words"),
    [
        ("- [x](a.ipynb) 5", ["Title", "w1", "w2", "w3", "w4"]),
        ("- [x](a.ipynb#One-(a)) 5", ["w1", "w2"]),
        ("- [x](a.ipynb#Inner) 5", ["w2"]),
        ("* [x](./a.ipynb#Caf%C3%A9-au-lait), 5 min", ["w3"]),
        ("  1. **[x](<my talk.ipynb#Café-au-lait>)** (5 minutes)", ["w3"]),
        (
            "- [x](a.ipynb#End) 2\r\n- [y](a.ipynb#Inner) 1\r\n- [z](a.ipynb#End) 2",
            ["w4", "w2", "w4"],
        ),
    ],
)
def test_items_as_people_write_them(item, words, plan):
    read = plan(f"\ufeff# <b>Visit</b>\n\n{item}\n")
    assert shown(read) == ["<b>Visit</b>", *words]
    assert read.lesson().minutes == 5


@pytest.mark.parametrize(
    ("item", "message"),
    [
        ("- [x](b.ipynb) 5", "line 2: there is no b.ipynb here, only a.ipynb, my talk.ipynb"),
        ("- [x](a.ipynb#Nowhere) 5", r"line 2: .* no section #Nowhere.*#One-\(a\), #Inner"),
        ("- [x] (a.ipynb) 5", "line 2: write an item as"),
        ("- [x](a.ipnyb) 5", "line 2: write an item as"),
        ("Nothing.", "has no item"),
    ],
)
def test_a_link_that_leads_nowhere_is_named(item, message, plan):
    with pytest.raises(LessonError, match=f"own.plan.md.*{message}"):
        shown(plan(f"# Visit\n{item}"))


def test_a_students_copy_is_the_same_deck_without_the_notes(plan):
    bare = without_notes(NOTED)
    assert "secret" not in bare
    assert "Before the items." in bare
    assert shown(plan(bare)) == shown(plan(NOTED)) == ["Visit", "w1", "w2", "w4"]
    assert plan(bare).lesson().minutes == 6
    assert without_notes(bare).split() == bare.split()


def test_only_a_bold_line_above_the_items_reaches_the_title_slide(plan):
    def title_slide(words):
        read = plan(words)
        whole = {path: cut(read_notebook(path), path.parent, None) for path in read.notebooks}
        return [block.get_text() for block in plan_pages(read, whole)[0].blocks]

    item = "- [x](a.ipynb) 5\n\n**A bold note**\n"
    assert title_slide(f"# Visit\n\n**A <b> & c** \n\nWords.\n\n{item}") == ["Visit", "A <b> & c"]
    assert title_slide(f"# Visit\n\n**Bring** some **chalk**\n\n{item}") == ["Visit"]
