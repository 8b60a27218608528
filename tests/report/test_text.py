"""What users wrote stays text, in every report."""

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import elute

TEXTS = [
    "</script><b id=stray>x",
    '"><img id=stray src=x>',
    "<!--<script> $blocks &amp; =1+1",
    "__proto__",
    "β-咖啡因 😀",
]


def assert_shown(page, section, text):
    expect(page.locator(section)).to_contain_text(text)
    assert not page.locator("#stray").count()


@pytest.mark.parametrize("text", TEXTS)
def test_in_a_ranking(report, text):
    candidates = pd.DataFrame({"feature_id": text, "label": [text, "other"], "smiles": ["CCO", text], "score": [2, 1]})
    _, page = report(elute.rerank, candidates, column={"name": "label"}, answers=candidates.iloc[:1, [0, 2]])
    expect(page.locator(".panel h3")).to_have_text(f"Feature {text}")
    expect(page.locator(".comparison .name")).to_have_text([text, "other"])
    assert_shown(page, "#known-answers", text)


def test_in_a_calibration_and_a_plan(report, timed):
    standards = pd.read_csv(timed["anchors"], sep="\t").iloc[: len(TEXTS)].assign(name=TEXTS)
    calibration = report(elute.calibrate, method=timed["method"], anchors=standards)[1]
    plan = report(elute.plan, standards, method=timed["method"], try_column=[TEXTS[0]])[1]
    for text in TEXTS:
        assert_shown(calibration, "#calibration", text)
        assert_shown(plan, "#chromatogram", text)
    assert_shown(plan, "#settings", TEXTS[0])


def test_in_batch_effects(report):
    place = np.arange(60)
    values = np.random.default_rng(0).normal(place // 12, 0.1)
    table = pd.DataFrame({"plate": np.take(TEXTS, place // 12), "well": [f"A{1 + at % 12}" for at in place]})
    _, page = report(elute.batch_effects, table.assign(**{TEXTS[0]: values}), value=TEXTS[0])
    for text in TEXTS:
        assert_shown(page, "#artefacts", text)
