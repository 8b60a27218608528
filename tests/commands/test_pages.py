"""The manual's examples of a method and a plugin work as written."""

import re
import shlex
import shutil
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


def page_text(name):
    return (ROOT / "docs" / f"{name}.md").read_text(encoding="utf-8")


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page_text(page), re.DOTALL)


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
    shutil.copytree(ROOT / "examples", Path.cwd(), dirs_exist_ok=True)
    assert main(shlex.split(*blocks("plugins", "sh"))[1:]) == 0
    times = pd.read_csv("times.tsv", sep="\t").set_index("name")
    assert times.roi["caffeine"] == pytest.approx(-1.03, abs=0.01)
    assert times.roi.corr(times.rt_pred) > 0.8
    assert all(f"`{hook}`" in page_text("plugins") for hook in vars(registry.manager().hook))
