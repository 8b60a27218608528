"""Writes the tools' XML files. Their help and tests are written by hand, in `shed/manual.xml`."""

from pathlib import Path
from xml.etree.ElementTree import Element

from elute import __version__
from elute.adapters.galaxy.forms import METHOD_FORM, element, inputs
from elute.adapters.galaxy.method_form import method_form
from elute.adapters.galaxy.tools import TOOLS, Output, Tool
from elute.adapters.hosting import DOIS, write_xml

SHED = Path(__file__).with_name("shed")
_PROFILE = "23.0"


def _macros() -> Element:
    requirement = element("requirement", text="elute", type="package", version="@TOOL_VERSION@")
    citations = (element("citation", text=doi, type="doi") for doi in DOIS)
    return element(
        "macros",
        element("token", text=__version__, name="@TOOL_VERSION@"),
        element("token", text="0", name="@VERSION_SUFFIX@"),
        element("xml", element("requirements", requirement), name="requirements"),
        element("xml", method_form(), name=METHOD_FORM),
        element("xml", element("citations", *citations), name="citations"),
    )


def _output(tool: Tool, output: Output) -> Element:
    label = f"${{tool.name}} on ${{on_string}}: {output.label}"
    data = element("data", name=output.name, format=output.datatype, from_work_dir=output.file, label=label)
    if output.wanted:
        data.append(element("filter", text=output.wanted))
    if output.name == "out" and (others := list(tool.out_formats)[1:]):
        cases = (element("when", input="out_format", value=datatype, format=datatype) for datatype in others)
        data.append(element("change_format", *cases))
    return data


def _tool(tool: Tool) -> Element:
    command = f"elute-galaxy run {tool.command} '$filled_form' --jobs \"\\${{GALAXY_SLOTS:-1}}\""
    return element(
        "tool",
        element("description", text=tool.entry.summary[0].lower() + tool.entry.summary[1:].rstrip(".")),
        element("macros", element("import", text="macros.xml"), element("import", text="manual.xml")),
        element("expand", macro="requirements"),
        element("version_command", text="elute --version"),
        element("command", text=command, detect_errors="exit_code"),
        element("configfiles", element("inputs", name="filled_form", data_style="staging_path_and_source_path")),
        inputs(tool),
        element("outputs", *(_output(tool, output) for output in tool.outputs)),
        element("expand", macro=f"{tool.id}_tests"),
        element("expand", macro=f"{tool.id}_help"),
        element("expand", macro="citations"),
        id=tool.id,
        name=f"elute {tool.command}",
        version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@",
        profile=_PROFILE,
        license="MIT",
    )


def write_wrappers(folder: Path) -> None:
    write_xml(folder / "macros.xml", _macros())
    for tool in TOOLS:
        write_xml(folder / f"{tool.id}.xml", _tool(tool))
