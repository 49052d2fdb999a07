"""Writes tables into the marked parts of a page under docs/."""

import re
import sys
from pathlib import Path

DOCS = Path(__file__).resolve().parents[3] / "docs"


def text(value):
    """Keeps a backend's words from being read as Markdown or HTML."""
    return re.sub(r"([\\`*_\[\]<>|&~])", r"\\\1", " ".join(value.split()))


def table(headings, rows, align=""):
    """`align` has an "l" or an "r" for each of the first columns. The others are as its last."""
    align = (align or "l").ljust(len(headings), (align or "l")[-1])
    rule = ["---:" if side == "r" else "---" for side in align]
    return "\n".join("| " + " | ".join(row) + " |" for row in [headings, rule, *rows])


def filled(page, parts):
    """The page's text, with each part between `<!-- NAME -->` and `<!-- end -->` replaced."""
    content = page.read_text(encoding="utf-8")
    for name, body in parts.items():
        before, mark, rest = content.partition(f"<!-- {name} -->")
        _, end, after = rest.partition("<!-- end -->")
        if not end:
            sys.exit(f"{page} has no part marked {name}")
        content = f"{before}{mark}\n\n{body}\n\n{end}{after}"
    return content
