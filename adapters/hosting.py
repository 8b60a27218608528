"""What the descriptions of elute's tools share, whichever host reads them."""

from pathlib import Path
from xml.etree import ElementTree

from elute.io.output import atomic_text

# The published methods that elute builds on: two-step retention prediction, and GrAFF-MS.
DOIS = ("10.26434/chemrxiv-2024-wd5j8-v3", "10.48550/arXiv.2301.11419")


def write_xml(path: Path, root: ElementTree.Element) -> None:
    ElementTree.indent(root, "    ")
    with atomic_text(path) as file:
        file.write(f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, "unicode")}\n')
