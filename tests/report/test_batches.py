import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import elute


def wells(page, name):
    heat_map = page.get_by_role("img", name=name, exact=True)
    expect(heat_map).to_be_visible()
    tips = (tip.replace("\N{MINUS SIGN}", "-").split(": ") for tip in heat_map.locator("title").all_text_contents())
    return {well: float(value) for well, value in tips}


def run(drift=3.0, restarts=False):
    """Simulated: three batches of 40 injections, and two read-outs of which only the second drifts."""
    random, order = np.random.default_rng(0), np.arange(120)
    table = pd.DataFrame(
        {"batch": [f"B{at // 40}" for at in order], "injection_order": order % (40 if restarts else 120)}
    )
    table["steady"] = random.normal(10, 0.2, 120)
    table["moving"] = random.normal(10, 0.2, 120) + drift * (order % 40 / 40 + order // 40)
    table.loc[5, "moving"] = np.nan
    return table


def test_heat_maps_hold_each_well_before_and_after(report, examples):
    result, page = report(elute.batch_effects, examples / "plates.tsv", value="log_solubility", descriptor=["logp"])
    plate = result.table[result.table.plate == "P2"].set_index("well")
    for layer, column in (("Measured", "log_solubility"), ("Artefact", "artefact"), ("Corrected", "corrected")):
        assert wells(page, f"{layer}: Plate P2") == pytest.approx(plate[column].astype(float).to_dict(), abs=0.002)
    overall = wells(page, "Artefact: Mean of all plates")
    assert overall["A01"] > overall["D06"] + 0.5
    expect(page.get_by_role("img", name="Offsets of plate").locator(".dots")).to_have_count(4)


def test_classes_on_many_plates_with_rows_to_predict(report, examples, tile):
    table = pd.read_csv(examples / "plates.tsv", sep="\t")
    table = table.assign(level=pd.qcut(table.log_solubility, 3, labels=False), plate=table.index // 48)
    table = table[["plate", "well", "level"]]
    result, page = report(elute.batch_effects, table[:-10], value="level", ordinal=True, predict=table[-10:])
    expect(tile(page, "Quadratic kappa")).to_have_text(f"{result.readouts[0].kappa:.3f}")
    page.get_by_label("Go to a plate").select_option("Plate 7")
    assert len(wells(page, "Measured: Plate 7")) == 38


@pytest.mark.parametrize(("restarts", "axis"), [(False, "Injection order"), (True, "batch after batch")])
def test_drift_is_drawn_before_and_after_for_the_chosen_read_out(report, restarts, axis):
    _, page = report(elute.batch_effects, run(restarts=restarts), value=["steady", "moving"])
    before, after = (page.get_by_role("img", name=f"Over the run, {state}") for state in ("measured", "corrected"))
    expect(before).to_contain_text("moving")
    expect(before).to_contain_text(axis)
    boxes = [[batch.bounding_box() for batch in chart.locator(".dots").all()] for chart in (before, after)]
    assert boxes[0][0]["x"] + 100 < boxes[0][1]["x"] < boxes[0][2]["x"] - 100
    assert np.ptp([box["y"] for box in boxes[1]]) < np.ptp([box["y"] for box in boxes[0]]) / 5
    page.locator("#read-outs tr", has_text="steady").click()
    expect(before).to_contain_text("steady")


def test_it_says_when_there_is_nothing_to_remove(report, tile):
    _, page = report(elute.batch_effects, run(drift=0), value="moving", log=True)
    expect(tile(page, "Artefacts removed")).to_have_text("None")
    expect(page.get_by_role("img", name="Batch means")).to_contain_text("ln moving")


def test_it_says_when_batch_and_treatment_are_confounded(report):
    table = run()
    _, page = report(
        elute.batch_effects, table.assign(treatment=table.batch == "B0"), value="moving", group=["treatment"]
    )
    expect(page.locator(".tile", has_text="Confounded")).to_contain_text("batch with treatment")
