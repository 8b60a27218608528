"""Turns a function of a command's options into its Python API, and does what every run needs around it."""

import inspect
import os
import platform
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any, cast

from elute import notes, registry
from elute.errors import InputError
from elute.io.output import check_output
from elute.options.groups import ParallelOptions, ReportOptions
from elute.options.schema import Described, describe
from elute.records.runs import Run

_REPORTED_PACKAGES = ("elute", "numpy", "onnxruntime", "rdkit")


@dataclass
class Command[**Arguments, Result]:
    """A command. Calling it takes the arguments of its options' class."""

    name: str
    options: Callable[Arguments, Any]
    for_result: Callable[[Any], Result]
    for_files: Callable[[Any], object]

    def __post_init__(self) -> None:
        described = "".join(f"\n{one.name}: {one.option.help}" for one in describe(cast(type, self.options)))
        self.__doc__ = f"{self.options.__doc__}\n{described}"
        self.__signature__ = inspect.signature(self.options).replace(return_annotation=inspect.Signature.empty)

    def __call__(self, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        return self.run(self.options(*args, **kwargs))

    def run(self, options: object) -> Result:
        return self._checked(self.for_result, options)

    def write(self, options: object) -> None:
        """Run for the files alone, so that a command that streams keeps nothing in memory."""
        self._checked(self.for_files, options)

    def _checked[Piece](self, function: Callable[[Any], Piece], options: object) -> Piece:
        given = {one: getattr(options, one.name) for one in describe(type(options))}
        for one, value in given.items():
            one.check(value)
        _check_files(given)
        report = options.report if isinstance(options, ReportOptions) else None
        reporter = registry.REPORTERS.load("html") if report else None
        with notes.listening() as said:
            result = function(options)
        if reporter and report:
            versions = {"Python": platform.python_version()} | {name: version(name) for name in _REPORTED_PACKAGES}
            run = Run(self.name, result, cast(ParallelOptions, options), _settings(given), list(said), versions)
            reporter.write(run, Path(report))
        return result


def command[**Arguments, Options, Result](
    options: Callable[Arguments, Options],
) -> Callable[[Callable[[Options], Result]], Command[Arguments, Result]]:
    """Decorates a function of `options` that writes the command's files and returns its result."""
    return lambda function: Command(function.__name__.replace("_", "-"), options, function, function)


def streaming_command[**Arguments, Options, Piece, Result](
    options: Callable[Arguments, Options], collect: Callable[[Options, Iterable[Piece]], Result]
) -> Callable[[Callable[[Options], Iterator[Piece]]], Command[Arguments, Result]]:
    """Decorates a generator that writes each piece of its result as it goes. `collect` joins the pieces."""
    return lambda function: Command(
        function.__name__.replace("_", "-"),
        options,
        lambda given: collect(given, function(given)),
        lambda given: deque(function(given), maxlen=0),
    )


def _check_files(given: dict[Described, object]) -> None:
    """Fail before the work, not after it."""
    paths = [
        (one, Path(path))
        for one, value in given.items()
        for path in one.values(value)
        if one.formats and isinstance(path, str | os.PathLike)
    ]
    inputs = [path for one, path in paths if one.type == "input"]
    outputs = [path for one, path in paths if one.type == "output" and "folder" not in one.formats]
    for one, path in paths:
        if one.type == "input" and not path.exists():
            raise InputError(f"{path} ({one.flag}) does not exist")
    for path in outputs:
        check_output(path, inputs)
    if len({path.resolve() for path in outputs}) < len(outputs):
        raise InputError("two outputs have the same name; give each its own")


def _settings(given: dict[Described, object]) -> dict[str, str]:
    def shown(value: object) -> str:
        return str(value) if isinstance(value, str | int | float | os.PathLike) else "(given in memory)"

    def is_set(one: Described, value: object) -> bool:
        return value is not one.default if one.type == "bool" else any(map(shown, one.values(value)))

    return {
        one.flag: "on" if one.type == "bool" else ", ".join(map(shown, one.values(value)))
        for one, value in given.items()
        if is_set(one, value)
    }
