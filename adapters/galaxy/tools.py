"""The tools: which command each runs, which options its form shows, and what it writes."""

from collections.abc import Mapping
from dataclasses import dataclass

from elute.options.catalogue import COMMANDS, Entry
from elute.options.schema import Described, describe

# Galaxy's datatypes for each of elute's formats.
DATATYPES = {
    "tsv": ("tabular", "tsv"),
    "smi": ("smi", "inchi"),
    "yaml": ("yaml", "txt"),
    "mzML": ("mzml",),
    "mzTab": ("mztab2", "mztab"),
    "folder": (),
}
# The server decides where a job runs and what it may reach.
_NOT_FOR_USERS = ("jobs", "scheduler", "progress", "device")


@dataclass(frozen=True)
class Output:
    name: str
    label: str
    file: str  # in the job's folder
    datatype: str
    wanted: str = ""  # the form's condition for it; empty if it is always written


@dataclass(frozen=True)
class Tool:
    command: str
    out_formats: Mapping[str, str]  # the suffixes of `--out`, by datatype; the first is the usual one
    label: str

    @property
    def entry(self) -> Entry:
        return next(entry for entry in COMMANDS if entry.name == self.command)

    @property
    def id(self) -> str:
        return f"elute_{self.entry.python_name}"

    @property
    def options(self) -> list[Described]:
        """Those that the form shows."""
        return [
            one
            for one in describe(self.entry.options)
            if one.type != "output" and one.formats != ("folder",) and one.name not in _NOT_FOR_USERS
        ]

    def has(self, option: str) -> bool:
        return any(one.name == option for one in describe(self.entry.options))

    @property
    def outputs(self) -> list[Output]:
        """Each but `statuses` is named after the option that writes it."""
        outputs = [Output("out", self.label, "out", next(iter(self.out_formats)))]
        if self.command == "predict-spectra":
            outputs.append(Output("statuses", "status of each row", "statuses", "tabular"))
        if self.has("features_out"):
            outputs.append(Output("features_out", "features", "features.tsv", "tabular"))
        if self.has("report"):
            outputs.append(Output("report", "report", "report.html", "html", "with_report"))
        return outputs


_RANKING = {"tabular": "tsv", "mztab2": "mzTab"}
TOOLS = (
    Tool("predict-rt", {"tabular": "tsv"}, "retention times"),
    Tool("predict-spectra", {"msp": "msp", "mgf": "mgf"}, "library"),
    Tool("rerank", _RANKING, "ranked candidates"),
    Tool("annotate", _RANKING, "ranked candidates"),
)
