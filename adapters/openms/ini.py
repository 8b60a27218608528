"""OpenMS's ParamXML, as INI and CTD files hold it."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from elute import __version__
from elute.adapters.hosting import DOIS
from elute.adapters.openms.nodes import CATEGORY, Node
from elute.options.schema import Described

type Texts = dict[str, list[str]]  # by parameter, its values as they were written

_TYPES = {"input": "input-file", "output": "output-file", "str": "string", "float": "double"}


def as_texts(one: Described, value: object) -> list[str]:
    return [str(own).lower() if one.type == "bool" else str(own) for own in one.values(value)]


def _item(one: Described, texts: list[str]) -> Element:
    is_file = bool(one.formats) and one.formats != ("folder",)  # OpenMS has no type for a folder
    item = Element("ITEMLIST" if one.many else "ITEM", name=one.name)
    if one.many:
        item.extend(Element("LISTITEM", value=text) for text in texts)
    else:
        item.set("value", "".join(texts))
    item.set("type", "string" if one.formats and not is_file else _TYPES.get(one.type, one.type))
    item.set("description", one.option.help)
    item.set("required", str(one.required).lower())
    item.set("advanced", str(one.option.advanced).lower())
    limits = ["" if limit is None else f"{limit:g}" for limit in (one.option.minimum, one.option.maximum)]
    if is_file:
        item.set("supported_formats", ",".join(f"*.{suffix}" for suffix in one.formats))
    elif one.choices or any(limits):
        item.set("restrictions", ",".join(one.choices) or ":".join(limits))
    return item


def items(parameters: Iterable[Described], given: Mapping[str, list[str]]) -> list[Element]:
    return [_item(one, given.get(one.name, as_texts(one, one.default))) for one in parameters]


def ini(node: Node, given: Texts) -> Element:
    root = Element("PARAMETERS", version="1.7.0")
    tool = SubElement(root, "NODE", name=node.name, description=node.summary)
    about = {"description": "The version that wrote this file.", "required": "false", "advanced": "true"}
    SubElement(tool, "ITEM", {"name": "version", "value": __version__, "type": "string", **about})
    SubElement(tool, "NODE", name="1", description=f"Instance 1 of {node.name}").extend(items(node.parameters, given))
    return root


def ctd(node: Node) -> Element:
    tool = Element("tool", ctdVersion="1.7", version=__version__, name=node.name, category=CATEGORY)
    for tag in ("description", "manual"):
        SubElement(tool, tag).text = node.summary
    SubElement(tool, "citations").extend(Element("citation", doi=doi, url="") for doi in DOIS)
    tool.append(ini(node, {}))
    return tool


def read_ini(path: Path, node: Node, instance: int) -> Texts | None:
    """The instance's values, over the tool's common ones, over all tools'. None if it says nothing of this node."""
    root = ElementTree.parse(path).getroot()
    common, own = "NODE[@name='common']", f"NODE[@name='{node.name}']"
    shared, *sections = (root.find(place) for place in (common, f"{common}/{own}", f"{own}/NODE[@name='{instance}']"))
    if all(section is None for section in sections):
        return None
    names = {one.name for one in node.parameters}
    texts = {name: values for name, values in _texts(shared).items() if name in names}
    for section in sections:
        texts |= _texts(section)
    return texts


def _texts(section: Element | None) -> Texts:
    return {
        item.get("name", ""): [one.get("value", "") for one in (item if item.tag == "ITEMLIST" else [item])]
        for item in (() if section is None else section)
    }
