"""When each row was measured."""

import re
from collections.abc import Sequence

from elute.io.numbers import is_missing


def label_texts(texts: Sequence[str]) -> list[str]:
    """Labels with one spelling each, that which comes first: B1 is b1, and 2 is 2.0. Missing ones are empty."""
    spelling: dict[str, str] = {}
    label = {}
    for text in dict.fromkeys(texts):
        plain = re.sub(r"^(\d+)\.0+$", r"\1", text.strip())
        # A group may well be called "none" or "-", which is then the same as having none.
        label[text] = "" if is_missing(text) else spelling.setdefault(plain.casefold(), plain)
    return [label[text] for text in texts]
