"""Keeps text that looks like a formula from being run when a spreadsheet opens a CSV or TSV file."""

import re
from collections.abc import Sequence

# A signed number, quantity or word (-1.5e-3, -35 eV, +H) has no operator and calls nothing, so it is left alone.
_FORMULA = r"[ \t\r]*+(?:[=@].|[+-](?![\d.,]+[eE][+-]\d+$).*?[-+*/^&=<>(|!].)"
_STARTS_FORMULA = re.compile(_FORMULA, re.DOTALL)
_SUSPECT = re.compile(r"\0[-+=@ \t\r]")


def guarded(cells: Sequence[str]) -> Sequence[str]:
    """The cells, with an apostrophe before each that a spreadsheet would compute."""
    if not _SUSPECT.search("\0" + "\0".join(cells)):
        return cells
    return ["'" + cell if _STARTS_FORMULA.match(cell) else cell for cell in cells]


def unguarded(cells: list[str]) -> list[str]:
    """The inverse of `guarded`."""
    if "\0'" not in "\0" + "\0".join(cells):
        return cells
    return [cell[1:] if cell[:1] == "'" and _STARTS_FORMULA.match(cell, 1) else cell for cell in cells]
