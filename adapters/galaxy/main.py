"""`elute-galaxy`, which writes the tools into a folder and runs their jobs."""

import argparse
import json
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from elute.adapters.cli import spare_the_collector
from elute.adapters.galaxy.jobs import run_job
from elute.adapters.galaxy.tools import TOOLS
from elute.adapters.galaxy.wrappers import SHED, write_wrappers
from elute.errors import InputError


def main(words: Sequence[str] | None = None) -> int:
    if words is None:
        spare_the_collector()
    tools = {tool.command: tool for tool in TOOLS}
    parser = argparse.ArgumentParser(prog="elute-galaxy", description="elute's tools for Galaxy.")
    commands = parser.add_subparsers(dest="command", required=True)
    write = commands.add_parser("write", help="Write the tools, with their tests, as a Tool Shed repository.")
    write.add_argument("folder", type=Path)
    run = commands.add_parser("run", help="Run a job. The tools call this.")
    run.add_argument("tool", choices=tools)
    run.add_argument("answers", type=Path, help="The form's answers, as Galaxy writes them in JSON.")
    run.add_argument("--jobs", type=int, default=1, help="How many cores to use.")
    given = parser.parse_args(words)
    try:
        if given.command == "run":
            return run_job(tools[given.tool], json.loads(given.answers.read_bytes()), given.jobs)
        if given.folder.resolve() != SHED.resolve():
            shutil.copytree(SHED, given.folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
        write_wrappers(given.folder)
    except (InputError, OSError) as error:
        print(f"elute-galaxy: error: {error}", file=sys.stderr)
        return 1
    return 0
