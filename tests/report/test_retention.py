import pandas as pd
import pytest
from playwright.sync_api import expect

import elute


def test_the_calibration_draws_every_anchor_and_names_the_distrusted(report, timed, tile):
    fit, page = report(elute.calibrate, **timed)
    distrusted = fit.anchors.name[fit.anchors.distrusted].tolist()
    assert "antipyrine" in distrusted
    expect(tile(page, "Retention error")).to_have_text(f"{fit.left_out_errors_min.median():.2f} min")
    for name in ("Calibration curve", "Left-out errors"):
        chart = page.get_by_role("img", name=name)
        expect(chart.locator(".dots")).to_have_count(20)
        expect(chart.locator(".dots.bad")).to_have_count(len(distrusted))
        expect(chart.locator(".label", has_text="antipyrine")).to_be_visible()
    # A dot stands where the axes say: the last standard to elute is the highest.
    dots = page.get_by_role("img", name="Calibration curve").locator(".dots").all()
    assert min(dots, key=lambda dot: dot.bounding_box()["y"]).text_content().startswith("fenofibrate: measured 11.05")


@pytest.mark.parametrize(("anchors", "has_method"), [(1, True), (20, False)])
def test_a_calibration_with_little_to_go_on(report, timed, tile, anchors, has_method):
    standards = pd.read_csv(timed["anchors"], sep="\t").iloc[:anchors]
    _, page = report(elute.calibrate, anchors=standards, method=timed["method"] if has_method else None)
    expect(tile(page, "Anchors")).to_have_text(str(anchors))


def test_the_plan_draws_the_chosen_method(report, examples, timed, tile):
    mixture = pd.read_csv(examples / "mixture.tsv", sep="\t")
    mixture.loc[len(mixture)] = "broken", "C1CC"
    plan, page = report(elute.plan, mixture, method=timed["method"], try_ph=[7], try_gradient=["5-60/20"])
    expect(tile(page, "Compounds")).to_have_text("16")
    for rank in (1, 4):
        page.locator("#methods tbody tr").nth(rank - 1).click()
        expect(page.locator("#chromatogram h3").first).to_contain_text(f"{rank}. ")
        tips = page.get_by_role("img", name="Predicted chromatogram").locator("title").all_text_contents()
        drawn = {name: float(time.split()[0]) for name, time in (tip.split(": ") for tip in tips)}
        peaks = plan.peaks[plan.peaks["rank"] == rank].dropna()
        assert drawn == pytest.approx(dict(zip(peaks.name, peaks.rt_pred, strict=True)), abs=0.006)
    page.locator("#chromatogram input").fill("broken")
    expect(page.locator("#chromatogram tbody tr")).to_contain_text(plan.peaks.status.iloc[-1])
