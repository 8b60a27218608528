"""The manual's examples of methods, anchors, prediction and plugins work as written."""

import re
import shlex
import tomllib
from pathlib import Path

import pandas as pd
import pytest
import yaml

from elute import registry
from elute.adapters.cli import main
from elute.io.methods import read_method
from elute.lc.additives import ADDITIVES, SOLVENTS

ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def examples(toys):
    Path("examples").symlink_to(ROOT / "examples")


def page_text(name):
    return (ROOT / "docs" / f"{name}.md").read_text(encoding="utf-8")


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page_text(page), re.DOTALL)


def run_commands(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", "").splitlines()
    assert lines
    for line in lines:
        program, *arguments = shlex.split(line)
        assert (program, main(arguments)) == ("elute", 0), line


@pytest.mark.parametrize("page", ["methods", "anchors", "predicting"])
def test_the_examples_run(page):
    run_commands(page)
    for code in blocks(page, "python"):
        exec(code, {})


def test_the_page_of_methods_shows_a_whole_method_and_every_ingredient():
    method = read_method(yaml.safe_load(*blocks("methods", "yaml")))
    assert (method.ph, len(method.gradient), len(method.assumptions)) == (2.68, 3, 2)
    assert all(f"`{name}`" in page_text("methods") for name in (*SOLVENTS, *ADDITIVES))


def test_the_page_of_plugins_builds_a_predictor_and_names_every_hook(monkeypatch):
    ((name, module),) = tomllib.loads(*blocks("plugins", "toml"))["project"]["entry-points"]["elute"].items()
    Path(f"{module}.py").write_text(*blocks("plugins", "python"))
    installed = Path("elute_logp-0.1.dist-info")
    installed.mkdir()
    (installed / "METADATA").write_text("Name: elute-logp\nVersion: 0.1\n")
    (installed / "entry_points.txt").write_text(f"[elute]\n{name} = {module}\n")
    monkeypatch.syspath_prepend(Path.cwd())
    run_commands("plugins")
    times = pd.read_csv("times.tsv", sep="\t").set_index("name")
    assert times.roi["caffeine"] == pytest.approx(-1.03, abs=0.01)
    assert times.roi.corr(times.rt_pred) > 0.8
    assert all(f"`{hook}`" in page_text("plugins") for hook in vars(registry.manager().hook))
