import re
from pathlib import Path

import pandas as pd
import pytest

import elute
from elute.adapters.cli.outputs import OUTPUTS
from elute.adapters.cli.reference import PAGES

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples"


@pytest.mark.parametrize("name", PAGES)
def test_the_page_is_current(name):
    page = (ROOT / "docs" / name).read_text(encoding="utf-8")
    assert page == PAGES[name](), "run: python -m elute.adapters.cli.reference"


def test_the_described_columns_are_those_that_the_commands_write(timed):
    def example(name):
        return pd.read_csv(EXAMPLES / f"{name}.tsv", sep="\t")

    def added(table, own):
        return set(table) - set(own)

    candidates, standards, plates = example("candidates"), example("standards"), example("plates")
    library = elute.predict_spectra(example("answers"), spectrum_predictor="methylenes")
    ranking = elute.rerank(
        candidates,
        spectra=EXAMPLES / "spectra.mgf",
        library=library.spectra,
        answers=example("answers"),
        spectrum_predictor="methylenes",
        **timed,
    )
    plan = elute.plan(["CCO"], try_ph=7, **timed)
    effects = elute.batch_effects(plates, value="log_solubility")
    classes = pd.DataFrame({"id": range(len(plates)), "value": (plates.log_solubility > -3).astype(int)})
    ordinal = elute.batch_effects(classes, value="value", ordinal=True, position_from="id", plate_size=96)
    in_batches = pd.concat([standards.assign(batch=batch) for batch in "ab"])
    written = {
        "rerank and annotate": added(ranking.table, candidates),
        "rerank and annotate --features-out": ranking.features,
        "predict-rt": added(elute.predict_rt(["CCO"], **timed), ["smiles"]),
        "predict-spectra": added(library.statuses, example("answers")),
        "calibrate --fit": elute.calibrate(anchors=in_batches, **timed).anchors,
        "plan": plan.ranking,
        "plan --peaks": plan.peaks,
        "batch-effects": added(effects.table, plates) | added(ordinal.table, classes),
        "batch-effects --offsets-out": effects.offsets,
        "batch-effects --sources-out": effects.sources,
    }

    def general(name):
        return re.sub("^p_.*", "p_CLASS", re.sub("^evidence_.*", "evidence_KIND", name))

    assert {title: set(map(general, names)) for title, names in written.items()} == {
        output.title: set(output.columns) for output in OUTPUTS
    }
