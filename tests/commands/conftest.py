import os
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import yaml

from elute import registry


@pytest.fixture(scope="session")
def toys_folder(tmp_path_factory):
    """Where pip has installed the outside package."""
    folder = tmp_path_factory.mktemp("toys")
    source = shutil.copytree(Path(__file__).parent / "outside", folder / "source")
    install = ["install", "-q", "--no-deps", "--no-index", "--no-build-isolation", "--target", folder / "site", source]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    return folder / "site"


@pytest.fixture(autouse=True)
def toys(toys_folder, monkeypatch, tmp_path):
    """The outside package is on the path, here and in subprocesses, and the test runs in an empty folder."""
    monkeypatch.syspath_prepend(toys_folder)
    monkeypatch.setenv("PYTHONPATH", str(toys_folder), prepend=os.pathsep if "PYTHONPATH" in os.environ else None)
    monkeypatch.chdir(tmp_path)
    registry.manager.cache_clear()
    yield
    registry.manager.cache_clear()


@pytest.fixture
def method():
    """On it, the toy models give a minute for each carbon."""
    return {
        "column": {"name": "BEH C18", "length": 100, "id": 2.1, "particle.size": 1.7, "flowrate": 0.4},
        "eluent": {"A": {"h2o": 100, "formic": "0.1%"}, "B": {"acn": 100}},
        "gradient": [{"t": 0, "B": 5}, {"t": 20, "B": 95}],
    }


@pytest.fixture
def timed(method):
    """Python options for the toy retention models."""
    return {"method": method, "roi_predictor": "carbons", "calibrator": "line"}


@pytest.fixture
def timed_flags(method):
    Path("method.yaml").write_text(yaml.safe_dump(method))
    return ["--method", "method.yaml", "--roi-predictor", "carbons", "--calibrator", "line"]


@pytest.fixture
def many():
    """A table of 3,000 different ethers and amines, which is several chunks."""
    smiles = [
        f"{'C' * (1 + n % 15)}{'NO'[n % 2]}{'C' * (1 + n // 30 % 10)}S{'C' * (1 + n // 300)}" for n in range(3000)
    ]
    pd.DataFrame({"id": [f"c{n}" for n in range(3000)], "smiles": smiles}).to_csv("many.tsv", sep="\t", index=False)
    return "many.tsv"
