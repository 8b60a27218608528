"""Runs a job, by turning the answers to its form into a command line."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from elute.adapters import cli
from elute.adapters.galaxy.method_form import described_method
from elute.adapters.galaxy.tools import Tool
from elute.options.schema import Described

_SUFFIXES = {"mztab2": "mzTab", "tabular": "tsv"}


def run_job(tool: Tool, answers: Mapping[str, Any], cores: int) -> int:
    """In the job's own folder, where Galaxy collects the outputs."""
    given = _flattened(answers)
    out = f"out.{tool.out_formats[given.get('out_format') or next(iter(tool.out_formats))]}"
    words = [word for one in tool.options for word in _words(one, given.get(one.name))]
    if "described" in given:
        Path("method.yaml").write_text(yaml.safe_dump(described_method(given["described"])), encoding="utf-8")
        words.append("--method=method.yaml")
    for output in tool.outputs:
        if output.name != "out" and tool.has(output.name) and (not output.wanted or given[output.wanted]):
            words.append(f"--{output.name.replace('_', '-')}={output.file}")
    words += ["--index-folder=."] * tool.has("index_folder")  # one user's database is not kept in the server's cache
    status = cli.main([tool.command, *words, f"--out={out}", f"--jobs={cores}"])
    for written, collected in {out: "out", f"{out}.status.tsv": "statuses"}.items():
        if Path(written).exists():
            Path(written).replace(collected)
    return status


def _flattened(answers: Mapping[str, Any]) -> dict[str, Any]:
    """Without the form's sections. A dataset and the described method stay whole."""
    flat: dict[str, Any] = {}
    for name, value in answers.items():
        is_section = isinstance(value, Mapping) and name != "described" and "source_path" not in value
        flat |= _flattened(value) if is_section else {name: value}
    return flat


def _words(one: Described, value: Any) -> list[str]:
    if one.formats:
        value = value and value["source_path"] and _linked(one.name, value)
    if one.type == "bool":
        return [one.flag] * (value not in (None, one.default))
    values = [repeat["value"] for repeat in value or ()] if one.many else [value]
    return [str(own) if one.positional else f"{one.flag}={own}" for own in values if own not in (None, "")]


def _linked(name: str, dataset: Mapping[str, Any]) -> str:
    """Galaxy names every file `.dat`, and elute reads a format from the name."""
    link = Path(f"{name}.{_SUFFIXES.get(dataset['ext'], dataset['ext'])}")
    link.unlink(missing_ok=True)
    link.symlink_to(dataset["source_path"])
    return str(link)
