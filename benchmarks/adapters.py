"""Times each host's adapter beside the command line, on the inputs of commands.py.

usage: python benchmarks/adapters.py [CASE ...] [--rows 10 10000 100000] [--hosts HOST ...] [--json FILE]

Each run is a fresh process on all cores. A TOPP node's and a Galaxy job's time is that whole process's; the Galaxy
server's own work is not counted. matchms's is that of the call, which includes elute's imports but not the host's.
"""

import argparse
import json
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from commands import SHARED_DATA, Case, Timing, cases, run, timed, write_table

Adapter = Callable[[Case, Path, Path], Timing]  # takes the case, its table, and an empty folder


def galaxy_job(case: Case, table: Path, folder: Path) -> Timing:
    def answer(name: str, value: str) -> object:
        if Path(value).is_absolute():
            return {"ext": Path(value).suffix[1:], "source_path": value}
        return [{"value": value}] if name in ("adduct", "collision_energy") else value

    answers = {name: answer(name, value) for name, value in (case.options | {case.table: str(table)}).items()}
    (folder / "answers.json").write_text(json.dumps(answers | {"with_report": False}))
    return timed(["elute-galaxy", "run", case.command, "answers.json", "--jobs=0"], folder)[0]


def _node(name: str, parameters: dict[str, str], folder: Path) -> Timing:
    words = [word for key, value in parameters.items() for word in (f"-{key}", value)]
    return timed([name, *words, "-threads", "0"], folder)[0]


def library_node(out: str, case: Case, table: Path, folder: Path) -> Timing:
    conditions = {name: value for name, value in case.options.items() if name != case.table}
    return _node("EluteLibrary", {"in": str(table), "out": out, **conditions}, folder)


def rerank_node(case: Case, table: Path, folder: Path) -> Timing:
    """For `rerank`, the candidates become the features' hits. For `annotate`, the table is the database."""
    has_hits = case.command == "rerank"
    timed([*_script("openms_inputs"), case.options["spectra"], *[str(table)] * has_hits], folder)
    shared = {name: value for name, value in case.options.items() if name not in (case.table, "spectra")}
    files = {"in": "in.featureXML", "in_spectra": "run.mzML", "database": "database.tsv" if has_hits else str(table)}
    return _node("EluteRerank", {**files, "out": "out.featureXML", **shared}, folder)


def matchms_call(call: str, case: Case, table: Path, folder: Path) -> Timing:
    options = {name: value for name, value in case.options.items() if name != case.table}
    timing, printed = timed([*_script("matchms_calls"), call, str(table), json.dumps(options)], folder)
    seconds, cpu_seconds = map(float, printed.split()[-2:])
    return Timing(seconds, cpu_seconds, timing.peak_mb)


def _script(name: str) -> list[str]:
    return [sys.executable, str(Path(__file__).resolve().with_name(f"{name}.py"))]


ADAPTERS: dict[str, dict[str, Adapter]] = {
    "predict-rt": {
        "Galaxy job": galaxy_job,
        "matchms filter on a list": partial(matchms_call, "filter_list"),
        "matchms filter on a collection": partial(matchms_call, "filter_collection"),
        "matchms filter, spectrum by spectrum": partial(matchms_call, "filter_each"),
        "matchms RetentionAgreement": partial(matchms_call, "retention_agreement"),
    },
    "predict-spectra": {
        "Galaxy job": galaxy_job,
        "OpenMS EluteLibrary, MSP": partial(library_node, "out.msp"),
        "OpenMS EluteLibrary, mzML": partial(library_node, "out.mzML"),
        "matchms predict_spectra": partial(matchms_call, "predict_spectra"),
    },
    "rerank": {"Galaxy job": galaxy_job, "OpenMS EluteRerank, hits": rerank_node},
    "annotate": {
        "Galaxy job": galaxy_job,
        "OpenMS EluteRerank, search": rerank_node,
        "matchms SpectrumLikelihood": partial(matchms_call, "spectrum_likelihood"),
    },
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="*", help=f"of {', '.join(ADAPTERS)}; all by default")
    parser.add_argument("--rows", type=int, nargs="+", default=[10, 10_000, 100_000])
    parser.add_argument("--hosts", nargs="+", default=[""], help="time only the adapters whose names start so")
    parser.add_argument("--data", type=Path, default=SHARED_DATA)
    parser.add_argument("--json", type=Path, help="also write the figures here")
    args = parser.parse_args()
    known, figures = cases(args.data.resolve()), []

    def show(name: str, adapter: str, rows: int, timing: Timing, command_line: Timing) -> None:
        figures.append({"case": name, "adapter": adapter, "rows": rows, **timing._asdict()})
        seconds, cpu_seconds, peak_mb = timing
        speed = f"{rows / seconds:,.0f} | {seconds / command_line.seconds:.2f}"
        print(f"| {name} | {adapter} | {rows:,} | {seconds:.2f} | {cpu_seconds:.2f} | {speed} | {peak_mb:.0f} |")
        sys.stdout.flush()

    print("| Case | Adapter | Rows | Seconds | CPU seconds | Rows a second | Time / command line's | Peak MB |")
    print("|---" * 8 + "|")
    with tempfile.TemporaryDirectory() as scratch, ProcessPoolExecutor(1) as preparer:
        for name in args.cases or ADAPTERS:
            case = known[name]
            table = Path(scratch, case.options[case.table])
            preparer.submit(write_table, args.data, table, 10).result()
            run(case, "cli", table)  # compiles the kernels, if this is their first use
            for rows in args.rows:
                preparer.submit(write_table, args.data, table, rows).result()
                command_line = run(case, "cli", table)
                show(name, "command line", rows, command_line, command_line)
                for adapter, time in ADAPTERS[name].items():
                    if adapter.startswith(tuple(args.hosts)):
                        with tempfile.TemporaryDirectory() as folder:
                            show(name, adapter, rows, time(case, table, Path(folder)), command_line)
    if args.json:
        args.json.write_text(json.dumps(figures, indent=1))


if __name__ == "__main__":
    main()
