"""The TOPPAS workflow from mzML to ranked identifications."""

from collections.abc import Iterable
from pathlib import Path
from xml.etree.ElementTree import Element

from elute.adapters.openms.ini import Texts, items
from elute.adapters.openms.nodes import RERANK, CommonOptions
from elute.options.schema import Described, Option, describe

_NO_NAME = "__no_name__"  # the port of a list of files
_DESCRIPTION = "Finds the features of each centroided run, and ranks the database's structures for them with elute."
# TOPPAS needs a tool's ports and common parameters, and the tool supplies its own defaults for the rest.
_FINDER = (
    Described("in", "input", Option("A centroided run.", reads=("mzML",)), None, True, False, False, (), ""),
    Described("out", "output", Option("Its features.", writes=("featureXML",)), None, True, False, False, (), ""),
    *describe(CommonOptions),
)
_OUTPUTS = {"out": "features", "out_mztab": "mztab", "out_table": "candidates"}


def _item(name: str, value: object, kind: str = "string") -> Element:
    return Element("ITEM", name=name, value=str(value), type=kind)


def _node(name: object, children: Iterable[Element]) -> Element:
    node = Element("NODE", name=str(name))
    node.extend(children)
    return node


def _inputs(names: list[str], is_recycled: bool = False) -> list[Element]:
    files = Element("ITEMLIST", name="file_names", type="string")
    files.extend(Element("LISTITEM", value=name) for name in names)
    recycling = _item("recycle_output", str(is_recycled).lower())
    return [_item("toppas_type", "input file list"), recycling, files]


def _tool(name: str, parameters: list[Element]) -> list[Element]:
    about = {"toppas_type": "tool", "tool_name": name, "tool_type": ""}
    return [*(_item(*pair) for pair in about.items()), _node("parameters", parameters)]


def _outputs(folder: str) -> list[Element]:
    return [_item("toppas_type", "output file list"), _item("output_folder_name", folder)]


def _edge(source: int, source_port: str, target: int, target_port: str) -> list[Element]:
    ends = {"source/target": f"{source}/{target}", "source_out_param": source_port, "target_in_param": target_port}
    return [_node(name, [_item("", value)]) for name, value in ends.items()]


def workflow(given: Texts) -> Element:
    """`given` are EluteRerank's parameters. Its runs and its database become the workflow's inputs."""
    files = [one.name for one in RERANK.own if one.formats]
    given = given | {
        name: [str(Path(text).resolve()) for text in given[name] if text] for name in files if name in given
    }
    runs, database = given.pop("in_spectra", []), given.pop("database", [])
    placed = [
        (0, 0, _inputs(runs)),
        (400, 0, _inputs(database, is_recycled=True)),
        (0, 200, _tool("FeatureFinderMetabo", items(_FINDER, {}))),
        (200, 400, _tool(RERANK.name, items(RERANK.parameters, given))),
        *((200 * at, 600, _outputs(folder)) for at, folder in enumerate(_OUTPUTS.values())),
    ]
    vertices = [[*own, _item("x_pos", x, "double"), _item("y_pos", y, "double")] for x, y, own in placed]
    edges = [
        _edge(0, _NO_NAME, 2, "in"),
        _edge(2, "out", 3, "in"),
        _edge(0, _NO_NAME, 3, "in_spectra"),
        _edge(1, _NO_NAME, 3, "database"),
        *(_edge(3, port, at, _NO_NAME) for at, port in enumerate(_OUTPUTS, 4)),
    ]
    counts = [_item("num_vertices", len(vertices), "int"), _item("num_edges", len(edges), "int")]
    root = Element("PARAMETERS", version="1.7.0")
    root.append(_node("info", [_item("version", "2.6.0"), *counts, _item("description", _DESCRIPTION)]))
    for name, parts in (("vertices", vertices), ("edges", edges)):
        root.append(_node(name, (_node(at, part) for at, part in enumerate(parts))))
    return root
