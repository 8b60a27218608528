"""The nodes' executables."""

import logging
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from signal import SIGINT, SIGTERM, default_int_handler, signal
from typing import Any
from xml.etree.ElementTree import ParseError

from elute.adapters.cli import spare_the_collector
from elute.adapters.hosting import write_xml
from elute.adapters.openms import arguments
from elute.adapters.openms.arguments import Exit, ToppError
from elute.adapters.openms.ini import Texts, as_texts, ctd, ini, read_ini
from elute.adapters.openms.nodes import LIBRARY, RERANK, CommonOptions, InvocationOptions, Node
from elute.errors import InputError
from elute.options.schema import describe

_LOGGER = logging.getLogger("elute")


def rerank() -> int:
    return _as_executable(RERANK)


def library() -> int:
    return _as_executable(LIBRARY)


def _as_executable(node: Node) -> int:
    os.environ.pop("OPENMS_DATA_PATH", None)  # the host's may be of another version; pyopenms then takes its own
    spare_the_collector()
    return main(node, sys.argv[1:])


def main(node: Node, words: Sequence[str]) -> int:
    """Returns one of TOPP's exit codes."""
    if not words or {"--help", "--helphelp"} & set(words):
        sys.stdout.write(arguments.help_text(node, "--helphelp" in words))
        return 0 if words else Exit.ILLEGAL_PARAMETERS
    with _logging(node, logging.StreamHandler()):
        try:
            given, invocation = parameters_of(node, words)
            if invocation.write_ini or invocation.write_ctd:
                _describe(node, given, invocation)
                return 0
            values = arguments.typed(given, node.own)
            common = CommonOptions(**arguments.typed(given, describe(CommonOptions)))
            with _logging(node, _log_file(common.log)):
                return _run(node, values, common)
        except ToppError as error:
            _LOGGER.error("error: %s", error)
            return error.code


def parameters_of(node: Node, words: Sequence[str]) -> tuple[Texts, InvocationOptions]:
    """The command line's values over those of its INI file, checked and spelt as OpenMS expects."""
    given, of_invocation = arguments.split_arguments(words), describe(InvocationOptions)
    arguments.refuse_unknown(given, [*node.parameters, *of_invocation])
    invocation = InvocationOptions(**arguments.typed(given, of_invocation))
    stored = _stored(node, Path(invocation.ini), invocation.instance) if invocation.ini else {}
    values = arguments.typed(stored | arguments.with_switches(given, node.parameters), node.parameters)
    return {one.name: as_texts(one, values[one.name]) for one in node.parameters if one.name in values}, invocation


def _stored(node: Node, path: Path, instance: int) -> Texts:
    arguments.check_input(path)
    try:
        stored = read_ini(path, node, instance)
    except (ParseError, OSError) as error:
        raise ToppError(Exit.INPUT_CORRUPT, f"{path} is not an INI file: {error}") from None
    if stored is None:
        raise ToppError(Exit.ILLEGAL_PARAMETERS, f"{path} has no section {node.name}:{instance}")
    arguments.refuse_unknown(stored, node.parameters)
    return stored


def _describe(node: Node, given: Texts, invocation: InvocationOptions) -> None:
    try:
        if invocation.write_ini:
            write_xml(Path(invocation.write_ini), ini(node, given))
        if invocation.write_ctd:
            write_xml(Path(invocation.write_ctd, f"{node.name}.ctd"), ctd(node))
    except InputError as error:
        raise ToppError(Exit.CANNOT_WRITE, str(error)) from None


def _run(node: Node, values: dict[str, Any], common: CommonOptions) -> int:
    options = dict.fromkeys(node.hidden) | {node.leading.get(name, name): value for name, value in values.items()}
    previous = signal(SIGTERM, default_int_handler)  # so that a stopped workflow leaves no partial file
    try:
        arguments.check_values(node, values)
        run = import_module(f"{__package__}.{node.module}").run
        run(node.options(**options, jobs=common.threads, progress=not common.no_progress), common)
    except KeyboardInterrupt:
        _LOGGER.error("stopped")
        return 128 + SIGINT
    except Exception as error:  # Python's own exit code for these, 1, means a missing input to TOPP
        _LOGGER.error("error: %s", str(error) or repr(error), exc_info=common.debug > 0)
        return _exit_code(error, arguments.paths(node, values, "input"))
    finally:
        signal(SIGTERM, previous)
    return 0


def _exit_code(error: Exception, inputs: list[Path]) -> Exit:
    if isinstance(error, ToppError):
        return error.code
    if not isinstance(error, InputError):
        return Exit.UNKNOWN_ERROR
    if str(error).startswith("cannot write"):
        return Exit.CANNOT_WRITE
    return Exit.INPUT_CORRUPT if any(str(path) in str(error) for path in inputs) else Exit.ILLEGAL_PARAMETERS


def _log_file(name: str) -> logging.Handler:
    try:
        return logging.FileHandler(name, encoding="utf-8") if name else logging.NullHandler()
    except OSError as error:
        raise ToppError(Exit.CANNOT_WRITE, f"cannot write {name}: {error.strerror}") from None


class _Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return arguments.in_topp_spelling(super().format(record))


@contextmanager
def _logging(node: Node, handler: logging.Handler) -> Iterator[None]:
    handler.setFormatter(_Formatter(f"{node.name}: %(message)s"))
    _LOGGER.addHandler(handler)
    try:
        yield
    finally:
        _LOGGER.removeHandler(handler)
        handler.close()
