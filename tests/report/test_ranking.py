import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import elute
from elute.chem.formulas import ion_mz, parse_formula

PLAIN_DIGITS = str.maketrans("₀₁₂₃₄₅₆₇₈₉\N{MINUS SIGN}", "0123456789-")
ETHANOL, ETHER, PROPANOL = "CCO", "COC", "CCCO"


@pytest.fixture(scope="module")
def example(examples, timed, tmp_path_factory):
    path = tmp_path_factory.mktemp("example") / "report.html"
    given = {"spectra": examples / "spectra.mgf", "answers": examples / "answers.tsv", **timed}
    return elute.rerank(examples / "candidates.tsv", **given, jobs=1, report=path), path


def pick(page, feature_id):
    page.locator("#features input").fill(feature_id)
    expect(page.locator(".panel h3")).to_have_text(f"Feature {feature_id}")


def line(page, title):
    cells = page.locator(".comparison tr", has=page.get_by_text(title, exact=True)).locator("td")
    return [float(text.translate(PLAIN_DIGITS)) for text in cells.all_inner_texts()]


def rows(page, section):
    return [text.split("\t") for text in page.locator(f"{section} tbody tr").all_inner_texts()]


def test_the_tiles_agree_with_the_tables(example, view, tile):
    features, page = example[0].features, view(example[1])
    before, after = (features[column].eq(1).sum() for column in ("answer_rank_before", "answer_rank"))
    expect(tile(page, "Features")).to_have_text("34")
    expect(tile(page, "New leaders")).to_have_text(str(features.leader_rank_before.gt(1).sum()))
    expect(tile(page, "Answer ranked first")).to_have_text(f"{before} → {after}")
    assert page.locator(".notes li").all_inner_texts() == [note.replace("`", "") for note in example[0].notes]
    for text in ("standards.tsv", elute.__version__, "BEH C18", "100% water, 26.5 mM formic acid"):
        expect(page.locator("#settings")).to_contain_text(text)
    assert "distrustedantipyrine" in [row[0] for row in rows(page, "#calibration")]


def test_a_feature_shows_its_candidates_with_their_own_evidence(example, view):
    table, page = example[0].table, view(example[1])
    pick(page, "12")
    names = page.locator(".comparison .name").all_inner_texts()
    own = table[table.feature_id == "12"].sort_values("elute_rank").set_index("name")
    assert names[:4] == own.index[:4].tolist()
    assert page.locator(".molecule").count() == len(names)
    page.get_by_role("button", name="Enlarge").click()
    expect(page.locator("dialog code")).to_have_text(own.smiles[names].tolist())
    page.keyboard.press("Escape")
    for title, column in (("Spectrum", "evidence_spectrum"), ("Retention", "evidence_retention")):
        assert line(page, title) == pytest.approx(own[column][names].tolist(), abs=0.06)
    assert line(page, "Time, min") == pytest.approx(own.rt_pred[names].tolist(), abs=0.006)


def test_the_mirror_plot_follows_the_chosen_candidate_and_its_formulas_fit_their_peaks(example, view):
    page = view(example[1])
    pick(page, "12")
    page.locator(".comparison .name", has_text=re.compile("^caffeine")).click()
    expect(page.locator(".spectrum h4")).to_have_text("caffeine")
    tips = [tip.translate(PLAIN_DIGITS) for tip in page.locator(".peak.ink title").all_text_contents()]
    explained = {tip.split(", ")[2]: float(tip.split()[1].rstrip(",")) for tip in tips}
    assert "C6H8N3O" in explained
    for formula, mz in explained.items():
        assert ion_mz(parse_formula(formula), 1) == pytest.approx(mz, abs=0.005)
    page.locator(".comparison .name").filter(has_not_text=re.compile("^caffeine")).first.click()
    expect(page.locator(".spectrum h4")).not_to_have_text("caffeine")


def test_dragging_zooms_the_mirror_plot_and_a_click_undoes_it(example, view):
    page = view(example[1])
    pick(page, "12")
    plot = page.get_by_role("img", name="Mirror plot")
    plot.scroll_into_view_if_needed()
    peaks = plot.locator(".peak:is(.ink, .bad)")
    whole, box = peaks.count(), peaks.filter(has_text="m/z 138.06").bounding_box()
    page.mouse.move(box["x"] + 8, box["y"])
    page.mouse.down()
    page.mouse.move(box["x"] - 8, box["y"])
    page.mouse.up()
    expect(peaks).to_contain_text(["m/z 138.06"])
    expect(peaks).to_have_count(1)
    plot.click()
    expect(peaks).to_have_count(whole)


def test_the_likeliest_leader_is_shown_first(example, view):
    table, page = example[0].table, view(example[1])
    expect(page.locator(".molecule").first).to_be_visible()
    best = table.groupby("feature_id").elute_probability.max()
    listed = best[[row[0] for row in rows(page, "#features .paged")]].tolist()
    assert listed == pytest.approx(best.nlargest(len(listed)).tolist(), abs=2e-4)


def test_search_filter_sort_and_keys(example, view):
    features, page = example[0].features, view(example[1])
    for sought in ("195.08", "CAFFEINE", "C8H10N4O2"):
        page.locator("#features input").fill(sought)
        assert [row[0] for row in rows(page, "#features .paged")] == ["12"]
    page.locator("#features input").fill("no such thing")
    expect(page.locator("#features .paged")).to_contain_text("Nothing matches")
    page.locator("#features input").fill("")
    page.locator("#features .paged th", has_text="m/z").click()
    by_mass = features.sort_values("precursor_mz").feature_id.tolist()
    page.locator("#features .paged tbody tr").first.click()
    page.keyboard.press("ArrowDown")
    expect(page.locator(".panel h3")).to_have_text(f"Feature {by_mass[1]}")
    page.locator("#features select").select_option("No spectrum")
    expect(page.locator(".panel h3")).to_have_text("Feature 11")
    expect(page.locator(".spectrum")).to_contain_text("No spectrum was scored")


@pytest.mark.parametrize("width", [400, 1024])
def test_a_narrow_window_needs_no_sideways_scrolling(example, view, width):
    page = view(example[1])
    page.set_viewport_size({"width": width, "height": 800})
    expect(page.locator(".molecule").first).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_answers_made_worse_come_first_and_ties_count_as_draws(report, tile):
    # The precursor is that of ethanol, so it overrules the score. Isomers with equal scores stay tied.
    lists = {
        "better": [(PROPANOL, 2), (ETHANOL, 1)],
        "tied": [(ETHANOL, 1), (ETHER, 1)],
        "worse": [(PROPANOL, 2), (ETHANOL, 1)],
        "absent": [(ETHANOL, 1)],
    }
    lines = [(name, *one, 47.0491) for name, own in lists.items() for one in own]
    candidates = pd.DataFrame(lines, columns=["feature_id", "smiles", "score", "precursor_mz"])
    answers = pd.DataFrame({"feature_id": list(lists), "smiles": [ETHANOL, ETHER, PROPANOL, ETHER]})
    _, page = report(elute.rerank, candidates, answers=answers, without=["ionisation"])
    expect(tile(page, "Answer ranked first")).to_have_text("1.5 → 1.5")
    expect(page.locator("#known-answers")).to_contain_text("1 better, 1 unchanged, 1 worse, 1 not among the candidates")
    listed = {row[0]: row[2:] for row in rows(page, "#known-answers")}
    assert next(iter(listed)) == "worse"
    assert listed["worse"] == ["1", "2", "▼ 1"]
    assert listed["tied"][:2] == ["1 (2 tied)", "1 (2 tied)"]
    page.locator("#known-answers a", has_text="worse").click()
    expect(page.locator(".standing").nth(1)).to_have_text("2▼ was 1answer")


def test_stereoisomers_share_a_column_and_a_low_answer_is_still_shown(report):
    smiles = ["C[C@H](N)CO", "C[C@@H](N)CO", *("C" * length + "O" for length in range(2, 10)), "not a structure"]
    candidates = pd.DataFrame({"feature_id": "f", "smiles": smiles, "score": [20, 20, *range(9, 0, -1)]})
    ranking, page = report(elute.rerank, candidates, answers=candidates.iloc[[9], :2])
    expect(page.locator(".standing b")).to_have_text(["1", "3", "4", "5", "10"])
    expect(page.locator(".comparison")).to_contain_text("2 rows")
    shown_percent = float(rows(page, "#features .paged")[0][-1].strip("<>%"))
    assert shown_percent == pytest.approx(100 * ranking.table.elute_probability[:2].sum(), abs=1)


@pytest.mark.parametrize("smiles", [["not a structure"], [ETHANOL], [ETHANOL, ETHER, ""]])
def test_bare_lists(report, smiles):
    _, page = report(elute.rerank, pd.DataFrame({"feature_id": "f", "smiles": smiles}))
    expect(page.locator(".comparison .name")).to_have_count(len(smiles))
    expect(page.locator("h2")).to_have_text(["Features", "Settings"])


def test_anchors_from_the_run_itself(report, examples, monkeypatch):
    monkeypatch.setattr("elute.ranking.leaders._LEAST_PROBABILITY", 0.01)  # however sure the models are
    given = {"spectra": examples / "spectra.mgf", "method": examples / "method.yaml"}
    _, page = report(elute.rerank, examples / "sirius_structure_identifications_all.tsv", **given)
    expect(page.locator("#calibration .chart")).to_have_count(2)
    assert all("feature " in row[0] for row in rows(page, "#calibration"))


@pytest.mark.parametrize(("database", "empty"), [(["Cn1cnc2c1c(=O)n(C)c(=O)n2C"], 32), (["C"], 33)])
def test_annotate_keeps_features_without_candidates(report, examples, tmp_path, database, empty):
    given = {"database": pd.DataFrame({"smiles": database}), "answers": examples / "answers.tsv"}
    _, page = report(elute.annotate, examples / "spectra.mgf", **given, index_folder=tmp_path)
    expect(page.locator("#features option").last).to_have_text(f"No candidates ({empty})")
    pick(page, "1")
    expect(page.locator(".panel")).to_contain_text("no structure within 10 ppm")


def test_five_thousand_features_draw_no_more_than_a_page(report):
    number = np.arange(10_000)
    smiles = [f"{'C' * (1 + at % 7)}{'NO'[at % 2]}C" for at in number]
    candidates = pd.DataFrame({"feature_id": number // 2, "name": [f"n{at}" for at in number], "smiles": smiles})
    _, page = report(elute.rerank, candidates.assign(score=number % 2), jobs=2)
    for feature in (63, 64, 4999):
        pick(page, str(feature))
        expect(page.locator(".comparison .name")).to_have_text([f"n{2 * feature + 1}", f"n{2 * feature}"])
    assert page.locator("main *").count() < 1500


def test_candidates_that_sirius_leaves_unnamed_are_shown_by_their_smiles(report):
    columns = {"id": "1_run_7", "name": ["null", "ethanol"], "smiles": [ETHER, ETHANOL], "CSI:FingerIDScore": [-1, -9]}
    _, page = report(elute.rerank, pd.DataFrame(columns))
    expect(page.locator(".comparison .name")).to_have_text([ETHER, "ethanol"])
