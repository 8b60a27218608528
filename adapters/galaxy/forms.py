"""A command's options as a Galaxy form."""

from collections.abc import Iterable, Mapping
from typing import Any
from xml.etree.ElementTree import Element

from elute.adapters.galaxy.tools import DATATYPES, Tool
from elute.options.schema import Described

METHOD_FORM = "method_form"  # a macro
_IN_METHOD = {"file": ("method", "gradient"), "calibration": ("calibration",)}
_WORDS = {"rt": "time", "ppm": "tolerance (ppm)", "roi": "ROI"}


def element(tag: str, /, *children: Element, text: Any = None, **attributes: Any) -> Element:
    """Attributes that are None are left out."""
    made = Element(tag, {key: str(value) for key, value in attributes.items() if value is not None})
    made.text = text
    made.extend(children)
    return made


def text_param(name: str, **attributes: object) -> Element:
    """Its text reaches the job in a JSON file, and never the shell, so brackets need not be replaced."""
    return element("param", element("sanitizer", sanitize="false"), name=name, type="text", **attributes)


def select(name: str, choices: Mapping[str, str], default: str = "", **attributes: object) -> Element:
    """`choices` has a label for each value."""
    options = (
        element("option", text=label, value=value, selected="true" if value == default else None)
        for value, label in choices.items()
    )
    return element("param", *options, name=name, type="select", **attributes)


def _label(one: Described) -> str:
    words = " ".join(_WORDS.get(word, word) for word in one.name.split("_"))
    return words[0].upper() + words[1:]


def _param(one: Described) -> Element:
    about = {"label": _label(one), "help": one.option.help.replace("`", "")}
    optional = None if one.required or (one.default not in (None, "", ())) else "true"
    if one.many:
        repeated = text_param("value", **about)
        return element("repeat", repeated, name=one.name, title=about["label"], help=about["help"])
    if one.formats:
        datatypes = [datatype for suffix in one.formats for datatype in DATATYPES.get(suffix, (suffix,))]
        return element("param", name=one.name, type="data", format=",".join(datatypes), optional=optional, **about)
    if one.choices:
        return select(one.name, {choice: choice for choice in one.choices}, one.default, optional=optional, **about)
    if one.type == "str":
        return text_param(one.name, value=one.default, optional=optional, **about)
    if one.type == "bool":
        return element("param", name=one.name, type="boolean", checked=str(one.default).lower(), **about)
    kind, limits = {"int": "integer"}.get(one.type, one.type), {"min": one.option.minimum, "max": one.option.maximum}
    return element("param", name=one.name, type=kind, value=one.default, optional=optional, **limits, **about)


def _method(tool: Tool) -> Element:
    sources = {"form": "Described here", "file": "A method file", "calibration": "A file from elute calibrate"}
    if tool.command != "predict-rt":
        sources = {"none": "None: leave out retention", **sources}
    cases = {source: element("when", value=source) for source in sources}
    cases["form"].append(element("expand", macro=METHOD_FORM))
    for source, names in _IN_METHOD.items():
        cases[source].extend(_param(one) for one in tool.options if one.name in names)
        del cases[source][0].attrib["optional"]
    return element("conditional", select("method_source", sources, label="LC method"), *cases.values(), name="lc")


def _section(name: str, title: str, options: Iterable[Described]) -> list[Element]:
    params = list(map(_param, options))
    return [element("section", *params, name=name, title=title, expanded="false")] if params else []


def inputs(tool: Tool) -> Element:
    """The files and the command's own options first, then a section for each group."""
    in_method = {name for names in _IN_METHOD.values() for name in names}
    rest = [one for one in tool.options if one.name not in in_method]
    is_ranking = tool.has("features_out")

    def stands_first(one: Described) -> bool:
        is_own = not one.group and not one.option.advanced and one.name != "column"
        return one.required or is_own or (is_ranking and one.name == "spectra")

    form = element("inputs", *map(_param, filter(stands_first, rest)), _method(tool))
    form.extend(_param(one) for one in rest if one.name == "anchors")
    rest = [one for one in rest if not stands_first(one) and one.name != "anchors"]
    usual = [one for one in rest if one.group and not one.option.advanced]
    for group in dict.fromkeys(one.group for one in usual):
        form.extend(_section(group.lower().replace(" ", "_"), group, (one for one in usual if one.group == group)))
    form.extend(_section("advanced", "Advanced", (one for one in rest if one not in usual)))
    if len(tool.out_formats) > 1:
        form.append(select("out_format", tool.out_formats, label="Output format"))
    if tool.has("report"):
        form.append(element("param", name="with_report", type="boolean", checked="false", label="Write a report"))
    return form
