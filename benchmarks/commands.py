"""Times every command and its Python function on small and large inputs, with the peak memory of the largest process.

usage: python benchmarks/commands.py [CASE ...] [--rows 10 10000 100000] [--json FILE]

Each run is a fresh process. The command line's time is that whole process's. Python's is that of the call, which is
given a DataFrame and includes elute's imports. The structures are not those of speed.tsv.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
_CALL = """
import json, sys, time, pandas, elute
name, table, options = json.loads(sys.argv[1])
options[table] = pandas.read_csv(options[table], sep="\\t")
start = time.perf_counter()
getattr(elute, name)(**options)
print(time.perf_counter() - start)
"""


class Case(NamedTuple):
    command: str
    argument: str  # the option that the command line takes by position
    table: str  # the option whose rows are counted
    options: dict[str, str]
    out: str
    most_rows: int = sys.maxsize  # the command's stated limit


class Timing(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_mb: float


def cases(data: Path) -> dict[str, Case]:
    folder, casmi, smrt = (
        data / "retention-cases/0415",
        data / "annotation-cases/casmi-2016",
        data / "report/processed_data/0186",
    )
    method = {"method": f"{folder}/method.yaml", "gradient": f"{folder}/gradient.tsv"}
    timed = method | {"structures": "structures.tsv", "anchors": f"{folder}/standards-0.tsv"}
    fragmented = {"structures": "structures.tsv", "adduct": "[M+H]+", "collision_energy": "35 NCE"}
    run = {"spectra": f"{casmi}/spectra.mgf", "method": f"{casmi}/method.yaml", "gradient": f"{casmi}/gradient.tsv"}
    listed, searched = (
        run | {"candidates": "candidates.tsv"},
        run | {"database": "structures.tsv", "index_folder": "index"},
    )
    anchored = {
        "method": f"{smrt}/0186_metadata.yaml",
        "gradient": f"{smrt}/0186_gradient.tsv",
        "anchors": "anchors.tsv",
    }
    return {
        "predict-rt": Case("predict-rt", "structures", "structures", timed, "out.tsv"),
        "predict-spectra": Case("predict-spectra", "structures", "structures", fragmented, "out.msp"),
        "rerank": Case("rerank", "candidates", "candidates", listed, "out.tsv"),
        "report": Case("rerank", "candidates", "candidates", listed | {"report": "out.html"}, "out.tsv"),
        "annotate": Case("annotate", "spectra", "database", searched, "out.tsv"),
        "calibrate": Case("calibrate", "", "anchors", anchored, "out.json", 3_000),
        "plan": Case("plan", "structures", "structures", method | {"structures": "structures.tsv"}, "out.tsv", 2_000),
        "batch-effects": Case("batch-effects", "table", "table", {"table": "plates.tsv", "value": "value"}, "out.tsv"),
    }


def write_table(data: Path, path: Path, rows: int) -> None:
    """Run in another process, since a child's peak memory starts at its parent's."""
    import numpy as np
    import pandas as pd

    def read(name: str) -> pd.DataFrame:
        return pd.read_csv(data / name, sep="\t", dtype=str)

    if path.stem == "candidates":
        table = read("annotation-cases/casmi-2016/candidates.tsv").head(rows)
    elif path.stem == "anchors":
        table = read("pretraining/smrt.tsv.gz").sample(rows, random_state=0)
    else:
        table = read("structures.tsv.gz")
        table = table[~table["smiles"].isin(read("speed.tsv")["smiles"])].sample(rows, random_state=0)
    if path.stem == "plates":  # simulated read-outs, on 384-well plates
        random, (plate, well) = np.random.default_rng(0), np.divmod(np.arange(rows), 384)
        value = random.normal(size=rows) + random.normal(size=rows)[plate] - 0.02 * table["smiles"].str.len()
        table = table.assign(plate=plate, well=[f"{chr(65 + at // 24)}{at % 24 + 1}" for at in well], value=value)
    table.to_csv(path, sep="\t", index=False)


def timed(arguments: list[str], folder: Path) -> tuple[Timing, str]:
    """With what it printed."""
    with (folder / "printed").open("w+") as printed, (folder / "said").open("w+") as said:
        start = time.perf_counter()
        process = subprocess.Popen(arguments, cwd=folder, stdout=printed, stderr=said)
        _, status, usage = os.wait4(process.pid, 0)
        seconds, process.returncode = time.perf_counter() - start, status
    if status:
        raise SystemExit(f"{arguments} failed:\n{(folder / 'said').read_text()}")
    peak_mb = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return Timing(seconds, usage.ru_utime + usage.ru_stime, peak_mb), (folder / "printed").read_text()


def run(case: Case, interface: str, table: Path) -> Timing:
    options = case.options | {case.table: str(table)}
    with tempfile.TemporaryDirectory() as scratch:
        if interface == "python":
            call = json.dumps([case.command.replace("-", "_"), case.table, options])
            timing, printed = timed([sys.executable, "-c", _CALL, call], Path(scratch))
            return timing._replace(seconds=float(printed))
        given = [options.pop(case.argument)] if case.argument else []
        flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
        return timed(["elute", case.command, *given, *flags, "--out", case.out], Path(scratch))[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="*", help=f"of {', '.join(cases(SHARED_DATA))} and listing; all by default")
    parser.add_argument("--rows", type=int, nargs="+", default=[10, 10_000, 100_000])
    parser.add_argument("--interfaces", nargs="+", choices=["cli", "python"], default=["cli", "python"])
    parser.add_argument("--data", type=Path, default=SHARED_DATA)
    parser.add_argument("--json", type=Path, help="also write the figures here")
    args = parser.parse_args()
    known, figures = cases(args.data.resolve()), []

    def show(name: str, interface: str, rows: int, timing: Timing) -> None:
        figures.append({"case": name, "interface": interface, "rows": rows, **timing._asdict()})
        cells = (f"{rows:,}", f"{timing.seconds:.2f}", f"{timing.cpu_seconds:.2f}", f"{rows / timing.seconds:,.0f}")
        print(f"| {name} | {interface} | {' | '.join(cells)} | {timing.peak_mb:.0f} |", flush=True)

    print("| Case | Interface | Rows | Seconds | CPU seconds | Rows a second | Peak MB |\n" + "|---" * 7 + "|")
    with tempfile.TemporaryDirectory() as scratch, ProcessPoolExecutor(1) as preparer:

        def table_for(case: Case, rows: int) -> Path:
            path = Path(scratch, str(rows), case.options[case.table])
            if not path.exists():
                path.parent.mkdir(exist_ok=True)
                preparer.submit(write_table, args.data, path, rows).result()
            return path

        for name in args.cases or ["listing", *known]:
            if name == "listing":
                for word in ("--help", "plugins", "columns"):
                    show(word, "cli", 0, timed(["elute", word], Path(scratch))[0])
                continue
            case = known[name]
            run(case, "cli", table_for(case, 10))  # compiles the kernels, if this is their first use
            # A command with a limit is timed at it, and at a tenth of it.
            scale = min(1, case.most_rows / max(args.rows))
            for rows in dict.fromkeys(max(10, round(scale * rows)) for rows in args.rows):
                for interface in args.interfaces:
                    show(name, interface, rows, run(case, interface, table_for(case, rows)))
    if args.json:
        args.json.write_text(json.dumps(figures, indent=1))


if __name__ == "__main__":
    main()
