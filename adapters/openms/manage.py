"""`elute-openms`, which registers the nodes and writes workflows."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from elute.adapters.hosting import write_xml
from elute.adapters.openms import registration
from elute.adapters.openms.arguments import in_topp_spelling
from elute.adapters.openms.main import parameters_of
from elute.adapters.openms.nodes import RERANK
from elute.adapters.openms.workflow import workflow
from elute.errors import InputError


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="elute-openms", description="Set up elute's nodes for OpenMS.")
    commands = parser.add_subparsers(dest="command", required=True)
    register = commands.add_parser("register", help="Add the nodes to an OpenMS installation.")
    register.add_argument("--openms", type=Path, metavar="FOLDER", help="The installation, if it is not on the PATH.")
    register.add_argument("--into", type=Path, metavar="FOLDER", help="Leave it as it is, and run it from this folder.")
    write = commands.add_parser("workflow", help="Write the workflow from mzML to ranked identifications.")
    write.add_argument("toppas", type=Path, help="The file to write.")
    write.add_argument("parameters", nargs=argparse.REMAINDER, help="EluteRerank's, such as -in_spectra and -database.")
    return parser


def main(words: Sequence[str] | None = None) -> int:
    given = _parser().parse_args(words)
    try:
        if given.command == "register":
            _register(given.openms, given.into)
        else:
            _write_workflow(given.toppas, given.parameters)
    except (InputError, OSError) as error:
        print(f"elute-openms: error: {error}", file=sys.stderr)
        return 1
    return 0


def _register(installation: Path | None, into: Path | None) -> None:
    openms = registration.openms_folder(installation)
    try:
        written = registration.register_privately(openms, into) if into else registration.register(openms)
    except PermissionError as error:
        raise InputError(f"{error.filename} may not be written; give --into with a folder of your own") from None
    print(*(f"wrote {path}" for path in written), sep="\n")


def _write_workflow(path: Path, words: list[str]) -> None:
    if path.suffix != ".toppas":
        raise InputError(f"a workflow's name ends in .toppas, and {path} does not")
    try:
        write_xml(path, workflow(parameters_of(RERANK, words)[0]))
    except InputError as error:
        raise InputError(in_topp_spelling(str(error))) from None
