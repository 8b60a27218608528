from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

import elute
from elute.adapters.cli import main
from elute.io.methods import read_method
from elute.planning.separation import peak_sigma_min
from elute.planning.variants import strong_solvent, variants

# The toy predictor separates the first three on its phenyl column only.
MIXTURE = ["CCCCN", "CCCCO", "OCCCCO", "CCCCCCCCN"]


def test_the_column_that_separates_comes_first(timed):
    plan = elute.plan([*MIXTURE, "C1C"], try_column="BEH Phenyl", **timed)
    assert plan.ranking.column.str.split().str[-1].tolist() == ["Phenyl", "C18"]
    assert plan.ranking.resolved.tolist() == [4, 1]
    assert plan.peaks.chance_resolved[5:9].tolist() == [0, 0, 0, 1]
    assert "unreadable" in plan.peaks.status[4]


def test_in_ms_only_isomers_interfere_and_stereoisomers_always_do(timed):
    plan = elute.plan([*MIXTURE, "CC[C@H](C)CCO", "CC[C@@H](C)CCO"], isomers_only=True, try_ph=[7], **timed)
    assert plan.peaks.chance_resolved[:6].tolist() == [1, 1, 1, 1, 0, 0]


def test_unretained_and_uneluted_compounds_do_not_count(timed):
    timed["method"]["column"]["flowrate"] = 0.2
    assert elute.plan(["CN", "CCCCN", "C" * 25], try_ph=[7], **timed).peaks.chance_resolved[:3].tolist() == [0, 1, 0]


def test_a_close_call_is_uncertain_whatever_the_row_order(timed):
    options = {"try_gradient": [f"5-95/{minutes}" for minutes in np.arange(0.85, 1.2, 0.001).round(3)], **timed}
    homologues = ["C" * n + "N" for n in range(14, 20)]
    ranking = elute.plan(homologues, **options).ranking
    assert (ranking.resolved_low < ranking.resolved_high).any()
    pd.testing.assert_frame_equal(ranking, elute.plan(homologues[::-1], **options).ranking)


def test_the_usual_choices_from_the_command_line(timed_flags, capsys):
    Path("in.smi").write_text("\n".join(MIXTURE))
    assert main(["plan", "in.smi", *timed_flags, "--out", "plan.tsv", "--peaks", "peaks.tsv"]) == 0
    assert "24 methods for 4 compounds" in capsys.readouterr().out
    assert pd.read_csv("plan.tsv", sep="\t")[["column", "ph", "gradient"]].nunique().tolist() == [2, 3, 4]
    assert len(pd.read_csv("peaks.tsv", sep="\t")) == 96


def test_whole_methods_are_compared(timed):
    Path("phenyl.yaml").write_text(yaml.safe_dump(timed["method"] | {"column": "BEH Phenyl"}))
    assert elute.plan(MIXTURE, compare=["phenyl.yaml"], **timed).ranking.gradient.tolist() == [
        "phenyl.yaml",
        "as given",
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [({"try_column": "BEH Amide"}, "not a column for RP"), ({"try_gradient": "95-5"}, "like 5-60")],
)
def test_impossible_choices_are_refused(options, message, timed):
    with pytest.raises(elute.InputError, match=message):
        elute.plan(MIXTURE, **options, **timed)


def test_a_hilic_ramp_runs_towards_water(method):
    hilic = read_method(method | {"column": "BEH Amide", "gradient": {"t": [0, 10], "B": [95, 50]}})
    assert strong_solvent(variants(hilic, [], [], ["5-30/8"])[1].method) == pytest.approx([0.05, 0.3, 0.3])


def test_an_isocratic_peak_has_the_textbook_width(method):
    isocratic = read_method(method | {"gradient": {"t": [0, 20], "B": [40, 40]}})
    assert peak_sigma_min(isocratic, np.array([10.0])) == pytest.approx(10 / np.sqrt(100_000 / (4 * 1.7)))
