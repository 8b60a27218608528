"""Makes the nodes known to an OpenMS installation."""

import os
import shutil
import sys
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement

from elute.adapters.hosting import write_xml
from elute.adapters.openms.nodes import CATEGORY, NODES
from elute.errors import InputError

_RUNNERS = ("ExecutePipeline", "TOPPAS")  # these look for a node beside their own file, and not on the PATH


def openms_folder(given: Path | None) -> Path:
    """Where its executables are."""
    places = os.pathsep.join(map(str, (given, given / "bin"))) if given else None
    found = shutil.which(_RUNNERS[0], path=places)
    if found is None:
        raise InputError(
            f"{_RUNNERS[0]} is not {f'in {given}' if given else 'on the PATH'}; name OpenMS's folder with --openms"
        )
    return Path(found).resolve().parent


def _executables() -> list[Path]:
    """pip puts them beside the running command. Each names its own Python, and so works from any folder."""
    scripts = Path(sys.argv[0]).resolve().parent
    found = [Path(path) for node in NODES if (path := shutil.which(node.name, path=scripts))]
    if len(found) < len(NODES):
        raise InputError(f"the nodes are not in {scripts}; install elute with pip")
    return found


def _put(source: Path, folder: Path, is_link: bool = False) -> Path:
    target = folder / source.name
    if source.resolve() != folder.resolve() / source.name:
        target.unlink(missing_ok=True)
        target.symlink_to(source) if is_link else shutil.copy2(source, target)
    return target


def register(openms: Path) -> list[Path]:
    """Put the nodes among OpenMS's executables, and into TOPPAS's list of tools. Returns what was written."""
    written = [_put(executable, openms) for executable in _executables()]
    for tools in list(openms.parent.glob("share/[Oo]pen[Mm][Ss]/TOOLS")):
        written += _listed_in(tools)
    return written


def _listed_in(tools: Path) -> list[Path]:
    if (tools / "OpenMS.tsv").exists():  # from OpenMS 3.6
        (tools / "elute.tsv").write_text("".join(f"{node.name}\t{CATEGORY}\n" for node in NODES), encoding="utf-8")
        return [tools / "elute.tsv"]
    (tools / "INTERNAL").mkdir(exist_ok=True)
    paths = [tools / "INTERNAL" / f"{node.name}.ttd" for node in NODES]
    for node, path in zip(NODES, paths, strict=True):
        tool = Element("tool", status="internal")
        for tag, text in {"name": node.name, "category": CATEGORY, "type": ""}.items():
            SubElement(tool, tag).text = text
        write_xml(path, tool)
    return paths


def register_privately(openms: Path, folder: Path) -> list[Path]:
    """For an installation that may not be changed: a folder with the nodes, the runners, and links to the tools."""
    folder.mkdir(parents=True, exist_ok=True)
    executables = _executables()
    own = {executable.name for executable in executables}
    for tool in openms.iterdir():
        if tool.name[0].isupper() and tool.name not in own and not (folder / tool.name).exists():
            _put(tool, folder, is_link=tool.stem not in _RUNNERS)
    return [_put(executable, folder) for executable in executables]
