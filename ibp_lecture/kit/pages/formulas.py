"""LaTeX as MathML, which a browser typesets with no script."""

import re
from functools import cache
from html import escape

from bs4 import BeautifulSoup
from math_core import LatexError, LatexToMathML

_MACROS = {"mbox": r"\text{#1}", "hbox": r"\text{#1}"}
_REWRITES = {  # what Jupyter's MathJax takes, in forms that math-core does
    r"\\\\\[[\d.]+[a-z]{2}\]": r"\\\\",
    r"\\tag\{([^{}]*)\}": r"\\qquad\\text{(\1)}",
    r"\\DeclareMathOperator(\*?)\{(\\\w+)\}\{([^{}]*)\}": r"\\def\2{\\operatorname\1{\3}}",
    r"\\(?:re)?newcommand\s*\{?(\\[A-Za-z]+)\}?": r"\\providecommand{\1}{}\\renewcommand{\1}",
    r"\\begin\{eqnarray\*?\}": r"\\begin{darray}{rcl}",
    r"\\end\{eqnarray\*?\}": r"\\end{darray}",
}


def typeset(latex: str, display: bool) -> str:
    """The formula as HTML, or nothing if it only defines commands for later ones."""
    rewritten = latex
    for pattern, replacement in _REWRITES.items():
        rewritten = re.sub(pattern, replacement, rewritten)
    try:
        mathml = _converter().convert_with_global_state(rewritten, displaystyle=display)
    except LatexError:
        mathml = f'<code class="bad-formula" title="Cannot typeset this">{escape(latex)}</code>'
    if not re.sub(r"<[^>]*>", "", mathml).strip():
        return ""
    mathml = re.sub(r"<mo(?=[^>]*>[′″‴]<)", '<mo class="prime"', mathml)
    return f'<div class="formula">{_in_parts(mathml)}</div>' if display else mathml


def forget_definitions() -> None:
    """Begin a notebook. Its commands and its equations' numbers run on from cell to cell."""
    _converter.cache_clear()


def _in_parts(mathml: str) -> str:
    """Equations that stand side by side, each on its own, so that a narrow screen stacks them."""
    soup = BeautifulSoup(mathml, "html.parser")
    for gap in reversed(soup.select('math > mspace[width="2em"]')):
        part = soup.new_tag("math", display="block")
        part.extend(list(gap.next_siblings))
        gap.find_parents("math")[0].insert_after(part)
        gap.decompose()
    return str(soup)


@cache
def _converter() -> LatexToMathML:
    return LatexToMathML(macros=_MACROS, allow_unreliable_rendering=True, global_group=True)
