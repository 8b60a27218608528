"""How an option is declared, and how the command line, the hosts and the manual read the declaration.

A command's options are a frozen dataclass, each field `Annotated[type, Option(...)]`. Fields that may be given by
position are the command's arguments. Groups of options are shared by inheritance.
"""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from inspect import get_annotations
from types import NoneType
from typing import Any, Literal, TypeAliasType, Union, get_args, get_origin, get_type_hints

from elute.errors import InputError

type ValueType = Literal["input", "output", "str", "int", "float", "bool"]


@dataclass(frozen=True)
class Option:
    help: str  # one or two sentences
    reads: tuple[str, ...] = ()  # it names an input in one of these formats; "folder" is one
    writes: tuple[str, ...] = ()  # likewise an output; the first format is the usual one
    metavar: str = ""
    minimum: float | None = None
    maximum: float | None = None
    required: bool = False  # outside Python, though it has a default there
    advanced: bool = False  # hosts may fold it away


@dataclass(frozen=True)
class Described:
    """One option, with all that a form or a parser needs."""

    name: str
    type: ValueType
    option: Option
    default: Any
    required: bool
    positional: bool
    many: bool  # it takes a list
    choices: tuple[str, ...]
    group: str  # the heading under which it stands

    @property
    def flag(self) -> str:
        """Its spelling on the command line. A switch that is on by default is spelt `--no-...`."""
        if self.positional:
            return self.name.upper()
        return f"--{'no-' if self.default is True else ''}{self.name.replace('_', '-')}"

    @property
    def formats(self) -> tuple[str, ...]:
        return self.option.reads or self.option.writes

    def check(self, value: object) -> None:
        """Raise InputError if the value is not among the choices, or is out of range."""
        for one in self.values(value):
            if self.choices and one not in self.choices and one != self.default:
                raise InputError(f"{self.flag} should be {' or '.join(self.choices)}, not {one!r}")
            if self.option.minimum is not None and not one >= self.option.minimum:
                raise InputError(f"{self.flag} should be at least {self.option.minimum:g}, not {one}")
            if self.option.maximum is not None and not one <= self.option.maximum:
                raise InputError(f"{self.flag} should be at most {self.option.maximum:g}, not {one}")

    def values(self, value: object) -> list[Any]:
        """What was given, as a list of none, one or many."""
        if self.many and isinstance(value, list | tuple):
            return list(value)
        return [] if value is None else [value]


def describe(options: type) -> tuple[Described, ...]:
    """The options of a command: its arguments, its own options, then those of each group that it inherits."""
    hints, classes = get_type_hints(options, include_extras=True), options.__mro__
    owners = {name: owner for owner in reversed(classes) for name in get_annotations(owner)}
    fields = sorted(dataclasses.fields(options), key=lambda f: (f.kw_only is True, classes.index(owners[f.name])))
    return tuple(_described(field, hints[field.name], vars(owners[field.name]).get("heading", "")) for field in fields)


def _described(field: dataclasses.Field[Any], hint: object, group: str) -> Described:
    annotation, option = get_args(hint)
    kinds = _alternatives(annotation)
    many = any(map(_is_list, kinds))
    kinds = [inner for kind in kinds for inner in (_alternatives(get_args(kind)[0]) if _is_list(kind) else [kind])]
    choices = tuple(choice for kind in kinds if get_origin(kind) is Literal for choice in get_args(kind) if choice)
    scalars: dict[object, ValueType] = {bool: "bool", int: "int", float: "float"}
    has_default = field.default is not dataclasses.MISSING
    return Described(
        name=field.name,
        type="input" if option.reads else "output" if option.writes else scalars.get(kinds[0], "str"),
        option=option,
        default=field.default if has_default else None,
        required=option.required or not has_default,
        positional=not field.kw_only,
        many=many,
        choices=choices,
        group=group,
    )


def _alternatives(annotation: object) -> list[object]:
    if isinstance(annotation, TypeAliasType):
        return _alternatives(annotation.__value__)
    if get_origin(annotation) is Union:
        return [kind for member in get_args(annotation) for kind in _alternatives(member)]
    return [] if annotation is NoneType else [annotation]


def _is_list(kind: object) -> bool:
    return get_origin(kind) in (list, tuple, Sequence)
