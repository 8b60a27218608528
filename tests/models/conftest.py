from pathlib import Path

import pandas as pd
import pytest

from elute.chem.structures import Structures
from elute.io.methods import read_method

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(scope="session")
def structures():
    """From one atom to more than 64, where a set of atoms takes a second word."""
    odd = ["C", "CO", "C12C3C4C1C5C2C3C45", "C[N+](C)(C)CCO", "OC1CCC(CC1)" * 11 + "N"]
    return Structures.parse([*odd, *pd.read_csv(EXAMPLES / "structures.tsv", sep="\t").smiles]).distinct()[0]


@pytest.fixture(scope="session")
def method():
    return read_method(EXAMPLES / "method.yaml")
