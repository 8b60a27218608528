"""Times the report on many features: writing it, and then using it in Chromium.

usage: python benchmarks/report_page.py [--features 5000]

The features are copies of the simulated example's, so the run's own time says little about real lists.
"""

import argparse
import re
import shutil
import tempfile
import time
from pathlib import Path

import pandas as pd
from playwright.sync_api import sync_playwright

import elute

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"


def copied_study(folder: Path, features: int) -> dict[str, object]:
    candidates, answers = (pd.read_csv(EXAMPLES / f"{name}.tsv", sep="\t") for name in ("candidates", "answers"))
    shifts, spectra = range(0, features, len(answers)), (EXAMPLES / "spectra.mgf").read_text()

    def copied(table: pd.DataFrame) -> pd.DataFrame:
        copies = pd.concat(table.assign(feature_id=table["feature_id"] + shift) for shift in shifts)
        return copies[copies["feature_id"] <= features].reset_index(drop=True)

    def renumbered(shift: int) -> str:
        return re.sub(r"(?<=FEATURE_ID=)\d+", lambda found: str(int(found[0]) + shift), spectra)

    (folder / "spectra.mgf").write_text("\n".join(map(renumbered, shifts)))
    timed = {"method": EXAMPLES / "method.yaml", "anchors": EXAMPLES / "standards.tsv"}
    return {"candidates": copied(candidates), "answers": copied(answers), "spectra": folder / "spectra.mgf", **timed}


def time_page(report: Path, last_id: int) -> None:
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        profiler = page.context.new_cdp_session(page)
        profiler.send("Performance.enable", {"timeDomain": "threadTicks"})
        drawn = page.get_by_role("heading", name=f"Feature {last_id}", exact=True)
        steps = {
            "open": lambda: (page.goto(report.as_uri()), page.wait_for_selector(".molecule")),
            "sort": lambda: page.locator("#features .paged th", has_text="Leader").click(),
            "search and draw a feature": lambda: (page.fill("#features input", str(last_id)), drawn.wait_for()),
        }
        cpu_before = 0.0
        for name, step in steps.items():
            start = time.perf_counter()
            step()
            seconds = time.perf_counter() - start
            metrics = {one["name"]: one["value"] for one in profiler.send("Performance.getMetrics")["metrics"]}
            print(f"{name}: {seconds:.2f} s, {metrics['TaskDuration'] - cpu_before:.2f} s of the page's CPU")
            cpu_before = metrics["TaskDuration"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--features", type=int, default=5000)
    features = parser.parse_args().features
    with tempfile.TemporaryDirectory() as scratch:
        study, report = copied_study(Path(scratch), features), Path(scratch, "report.html")
        for name, path in (("rerank", None), ("rerank with a report", report)):
            start = time.process_time()
            elute.rerank(**study, jobs=1, report=path)
            print(f"{name}: {time.process_time() - start:.1f} s of CPU")
        print(f"the file: {report.stat().st_size / 1e6:.1f} MB")
        time_page(report, features)


if __name__ == "__main__":
    main()
