"""Builds the command line's parser from the options' descriptions."""

import argparse
from collections.abc import Sequence
from difflib import get_close_matches
from typing import Any, NoReturn

import elute
from elute.options.catalogue import COMMANDS, Entry
from elute.options.schema import Described, describe


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        if message.startswith("unrecognized arguments: "):
            flags = {one.flag for entry in COMMANDS for one in describe(entry.options)}
            word = message.split()[2].partition("=")[0]
            if word not in flags and (near := get_close_matches(word, flags, 1)):
                message += f"; did you mean {near[0]}?"
        self.exit(2, f"elute: error: {message} (see `{self.prog} --help`)\n")


def build_parser(arguments: Sequence[str] | None = None) -> argparse.ArgumentParser:
    """Its result holds `entry`, the chosen command, and the options that were given.

    Told the arguments, it saves the time of describing the commands that they do not name.
    """
    parser = _Parser(prog="elute", description=(elute.__doc__ or "").partition("\n")[0], allow_abbrev=False)
    parser.add_argument("--version", action="version", version=f"elute {elute.__version__}")
    levels = {"": parser.add_subparsers(title="commands", metavar="COMMAND", required=True)}
    for entry in COMMANDS:
        family, _, name = entry.name.rpartition(" ")
        if family not in levels:
            summaries = " ".join(other.summary for other in COMMANDS if other.name.startswith(f"{family} "))
            levels[family] = levels[""].add_parser(family, help=summaries).add_subparsers(metavar="KIND", required=True)
        own = levels[family].add_parser(name, help=entry.summary, allow_abbrev=False)
        if arguments is None or name in arguments:
            _add_options(own, entry)
    return parser


def _add_options(parser: argparse.ArgumentParser, entry: Entry) -> None:
    options = describe(entry.options)
    parser.description = entry.options.__doc__
    needed = [one.flag if one.positional else f"{one.flag} {metavar(one)}" for one in options if one.required]
    parser.usage = " ".join([f"elute {entry.name}", *needed, "[options]"])
    parser.set_defaults(entry=entry)
    groups = {title: parser.add_argument_group(title) for title in dict.fromkeys(one.group for one in options) if title}
    for one in options:
        groups.get(one.group, parser).add_argument(one.name if one.positional else one.flag, **_settings(one))


def metavar(one: Described) -> str:
    if one.choices:
        return "|".join(one.choices)
    if one.formats:
        return "FOLDER" if one.formats == ("folder",) else "FILE"
    return one.option.metavar or {"int": "N", "float": "X"}.get(one.type, one.name.upper())


def explanation(one: Described) -> str:
    """The option's help, with its formats and its default."""
    if one.default is True:
        return f"Do not {one.option.help[0].lower()}{one.option.help[1:]}"
    formats = f" Formats: {', '.join(one.formats)}." if one.formats and one.formats != ("folder",) else ""
    shown = " ".join(map(str, one.values(one.default))) if one.type != "bool" else ""
    return f"{one.option.help}{formats}{f' Default: {shown}.' if shown else ''}"


def _settings(one: Described) -> dict[str, Any]:
    settings: dict[str, Any] = {"default": argparse.SUPPRESS, "help": explanation(one).replace("%", "%%")}
    if one.type == "bool":
        return settings | {"dest": one.name, "action": "store_const", "const": not one.default}
    settings["type"] = {"int": int, "float": float}.get(one.type, lambda text: _in_proper_case(text, one))
    if one.positional:
        counts = ("+", None) if one.required else ("*", "?")
        return settings | {"metavar": one.flag, "nargs": counts[not one.many]}
    action = "append" if one.many else _Once
    return settings | {"dest": one.name, "metavar": metavar(one), "required": one.required, "action": action}


def _in_proper_case(text: str, one: Described) -> str:
    return next((choice for choice in one.choices if choice.lower() == text.lower()), text)


class _Once(argparse.Action):
    """Refuses a repeated option, whose first value argparse would drop without a word."""

    def __call__(self, parser: Any, namespace: argparse.Namespace, values: object, flag: str | None = None) -> None:
        if self.dest in namespace:
            parser.error(f"{flag} is given twice")
        setattr(namespace, self.dest, values)
