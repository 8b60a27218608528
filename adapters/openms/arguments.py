"""TOPP's command line, its checks and its exit codes."""

import os
import re
import textwrap
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from enum import IntEnum
from pathlib import Path
from typing import Any

from elute import __version__
from elute.adapters.openms.ini import Texts, as_texts
from elute.adapters.openms.nodes import InvocationOptions, Node
from elute.errors import InputError
from elute.io.output import check_output
from elute.options.schema import Described, describe


class Exit(IntEnum):
    """The values of TOPPBase::ExitCodes."""

    INPUT_NOT_FOUND = 1
    INPUT_NOT_READABLE = 2
    INPUT_CORRUPT = 3
    INPUT_EMPTY = 4
    CANNOT_WRITE = 5
    ILLEGAL_PARAMETERS = 6
    MISSING_PARAMETERS = 7
    UNKNOWN_ERROR = 8


class ToppError(InputError):
    def __init__(self, code: Exit, message: str) -> None:
        super().__init__(message)
        self.code = code


def split_arguments(arguments: Sequence[str]) -> Texts:
    """Each `-name` with the words that follow it. Only a dash before a letter starts a name."""
    given: Texts = {}
    values = None
    for word in arguments:
        if re.match(r"--?[A-Za-z]", word):
            values = given.setdefault(word[1:], [])
        elif values is None:
            raise ToppError(Exit.ILLEGAL_PARAMETERS, f"{word!r} follows no parameter; write it as in -in {word}")
        else:
            values.append(word)
    return {name: texts or [""] for name, texts in given.items()}


def with_switches(given: Texts, parameters: Iterable[Described]) -> Texts:
    """On the command line, a switch is on by standing there."""
    return given | {one.name: ["true"] for one in parameters if one.type == "bool" and given.get(one.name) == [""]}


def refuse_unknown(given: Texts, parameters: Iterable[Described]) -> None:
    names = [one.name for one in parameters]
    for name in given.keys() - set(names):
        near = get_close_matches(name, names, 1)
        hint = f"did you mean -{near[0]}?" if near else "see --helphelp"
        raise ToppError(Exit.ILLEGAL_PARAMETERS, f"there is no parameter -{name}; {hint}")


def typed(given: Texts, parameters: Iterable[Described]) -> dict[str, Any]:
    """The values of those parameters that are given and not empty."""
    values = {}
    for one in parameters:
        own = [_value(one, text) for text in given.get(one.name, ()) if text]
        if len(own) > 1 and not one.many:
            raise ToppError(Exit.ILLEGAL_PARAMETERS, f"-{one.name} takes one value; put quotes around one with spaces")
        if own:
            values[one.name] = own if one.many else own[0]
    return values


def _value(one: Described, text: str) -> object:
    try:
        if one.type == "bool":
            return {"true": True, "false": False}[text.lower()]
        proper = next((choice for choice in one.choices if choice.lower() == text.lower()), text)
        value = {"int": int, "float": float}.get(one.type, str)(proper)
        one.check(value)
    except InputError as error:
        raise ToppError(Exit.ILLEGAL_PARAMETERS, str(error)) from None
    except KeyError, ValueError:
        wanted = {"bool": "true or false", "int": "a whole number"}.get(one.type, "a number")
        raise ToppError(Exit.ILLEGAL_PARAMETERS, f"-{one.name} should be {wanted}, not {text!r}") from None
    return value


def check_input(path: Path) -> None:
    if not path.exists():
        raise ToppError(Exit.INPUT_NOT_FOUND, f"{path} does not exist")
    if not os.access(path, os.R_OK):
        raise ToppError(Exit.INPUT_NOT_READABLE, f"cannot read {path}: permission denied")
    if path.is_file() and not path.stat().st_size:
        raise ToppError(Exit.INPUT_EMPTY, f"{path} is empty")


def paths(node: Node, values: dict[str, Any], kind: str) -> list[Path]:
    """The inputs or the outputs."""
    return [Path(text) for one in node.own if one.type == kind for text in one.values(values.get(one.name))]


def check_values(node: Node, values: dict[str, Any]) -> None:
    for names in [*([one.name] for one in node.own if one.required), node.outputs]:
        if not values.keys() & set(names):
            raise ToppError(Exit.MISSING_PARAMETERS, f"{' or '.join(f'-{name}' for name in names)} is required")
    inputs = paths(node, values, "input")
    for path in inputs:
        check_input(path)
    try:
        for name in values.keys() & set(node.outputs):
            check_output(Path(values[name]), inputs)
    except InputError as error:
        raise ToppError(Exit.CANNOT_WRITE, str(error)) from None


def in_topp_spelling(message: str) -> str:
    """elute's messages name options as its own command line spells them."""
    return re.sub(
        r"(?<![\w/-])--(?!help)([a-z][a-z-]+)", lambda flag: f"-{flag[1].replace('-', '_')}", message
    ).replace("-jobs", "-threads")


def help_text(node: Node, with_advanced: bool) -> str:
    lines = [f"{node.name} -- {node.summary}", f"Version: elute {__version__}", "", f"Usage: {node.name} <options>"]
    shown = [
        one for one in (*node.parameters, *describe(InvocationOptions)) if with_advanced or not one.option.advanced
    ]
    for group in dict.fromkeys(one.group for one in shown):
        lines += ["", f"{group or 'Options (* marks those that are required)'}:"]
        lines += [_help_line(one) for one in shown if one.group == group]
    return "\n".join([*lines, f"  {'--help, --helphelp':<32}Show the usual options, or all of them.", ""])


def _help_line(one: Described) -> str:
    kind = "choice" if one.choices else "file" if one.formats else "text" if one.type == "str" else "number"
    usage = f"  -{one.name}" + f" <{kind}{'s' * one.many}>" * (one.type != "bool") + "*" * one.required
    default = "" if one.type == "bool" else " ".join(as_texts(one, one.default))
    facts = {"Default": default, "Valid": ", ".join(one.choices or one.formats)}
    text = " ".join([one.option.help, *(f"{label}: {fact}." for label, fact in facts.items() if fact)])
    return textwrap.fill(text, 120, initial_indent=f"{usage:<33} ", subsequent_indent=" " * 34)
