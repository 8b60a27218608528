"""What users of neighbouring tools have reported, tried on the commands with the models that ship."""

import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from rdkit import Chem

import elute
from elute.adapters.cli import main
from elute.chem.collisions import parse_collision
from elute.chem.formulas import MASSES_DA, parse_formula

EXAMPLES = Path(__file__).parents[2] / "examples"
METHOD, STANDARDS = EXAMPLES / "method.yaml", EXAMPLES / "standards.tsv"
DEET, CHOLINE = "CCN(CC)C(=O)c1cccc(C)c1", "C[N+](C)(C)CCO"
NICLOSAMIDE = "C1=CC(=C(C=C1[N+](=O)[O-])Cl)NC(=O)C2=C(C=CC(=C2)Cl)O"


def example(name):
    return pd.read_csv(EXAMPLES / f"{name}.tsv", sep="\t")


def test_hard_rows_get_their_reason_and_the_rest_are_predicted():
    reasons = {
        NICLOSAMIDE: "ok",
        f"{NICLOSAMIDE}.C(CO)N": "salt",
        "C1CC": "unreadable",
        "O" + "CCO" * 68: "too large",
        "[Fe+2].c1cc[cH-]c1.c1cc[cH-]c1": "unsupported element: Fe",
    }
    times, library = elute.predict_rt(list(reasons), method=METHOD), elute.predict_spectra(list(reasons))
    for statuses in (times.status, library.statuses.status):
        assert all(reason in status for reason, status in zip(reasons.values(), statuses, strict=True))
    assert times.rt_pred[0] == times.rt_pred[1]
    assert times.rt_pred.count() == 2
    assert library.statuses["spectra"].tolist() == [1, 1, 0, 0, 0]


def test_cages_are_predicted():
    cubane, prismane = "C12C3C4C1C5C2C3C45", "C12C3C1C1C2C31"
    fullerene = (
        "C12=C3C4=C5C6=C1C7=C8C9=C1C%10=C%11C(=C29)C3=C2C3=C4C4=C5C5=C9C6=C7C6=C7C8=C1C1=C8C%10=C%10C%11=C2C2=C3C3=C4C4="
        "C5C5=C%11C%12=C(C6=C95)C7=C1C1=C%12C5=C%11C4=C3C3=C5C(=C81)C%10=C23"
    )
    spectra = elute.predict_spectra([cubane, prismane, fullerene], method=METHOD).spectra
    assert [one.fields["formula"] for one in spectra] == ["C8H8", "C6H6", "C60"]


def test_deet_stays_among_the_leaders_of_its_thousand_candidates(data):
    ranked = elute.rerank(data / "formats/sirius/sirius4_deet").table.set_index("InChIkey2D")
    assert ranked.rank_before["MMOXZBCLCQITDF"] == 2
    assert ranked.elute_rank["MMOXZBCLCQITDF"] <= 3  # its two ring isomers fragment alike


def test_a_molecule_beyond_the_mass_limit_is_flagged_in_its_row():
    assert "above 1,500 Da" in elute.predict_spectra(["C(Br)" * 20, DEET]).statuses.status[0]


@pytest.mark.parametrize(
    ("smiles", "spellings", "mz"),
    [
        (CHOLINE, ["[M]+", "[M + H]+"], 104.1070),
        (DEET, ["[M+H]+", "M+H", "M+H;1+"], 192.1383),
        (DEET, ["[M+NH4]+", "[M + H3N + H]+"], 209.1648),
        (DEET, ["[M+2H]2+"], 96.5728),
        (DEET, ["[2M+H]+"], 383.2693),
        (NICLOSAMIDE, ["[M-H]-", "M-H"], 324.9788),
        (NICLOSAMIDE, ["[2M-H]-"], 650.9650),
    ],
)
def test_every_spelling_of_an_ion_gives_one_spectrum_with_the_right_precursor(smiles, spellings, mz):
    spectra = elute.predict_spectra(pd.DataFrame({"smiles": smiles, "adduct": spellings})).spectra
    assert [one.precursor_mz for one in spectra] == pytest.approx([mz] * len(spellings), abs=1e-4)
    assert all(one.intensity == pytest.approx(spectra[0].intensity, rel=1e-4) for one in spectra)


@pytest.mark.parametrize(("adduct", "charge"), [("[M+H]+", 1), ("[M-H]-", -1)])
def test_peaks_are_distinct_possible_ions_with_the_electron_counted(adduct, charge):
    for spectrum in elute.predict_spectra(example("mixture"), adduct=adduct, collision_energy="30-50 eV").spectra:
        formulas = np.array([parse_formula(text) for text in spectrum.fields["peak_formulas"].split()])
        assert len(formulas) > 1
        assert np.diff(spectrum.mz).min() > 1e-4
        assert spectrum.mz == pytest.approx(formulas @ MASSES_DA - charge * 0.00054858, abs=2e-5)
        # An ion may pick up water or nitrogen in the collision cell.
        assert (formulas <= parse_formula(spectrum.fields["formula"]) + parse_formula("H3N2O")).all()


def test_nce_and_ev_are_kept_apart():
    spectra = elute.predict_spectra([DEET], collision_energy=["HCD (NCE 20-30-40%)", "20/30/40 eV"]).spectra
    assert [one.collision.energy_text for one in spectra] == ["20/30/40 NCE", "20/30/40 eV"]
    assert abs(spectra[0].intensity.sum() / spectra[1].intensity.sum() - 1) > 0.01


def test_the_option_overrides_a_misleading_energy_in_the_file():
    (measured,) = elute.predict_spectra([DEET], collision_energy="60 NCE").spectra
    mislabelled = replace(measured, collision=parse_collision("5 eV"))
    candidates = pd.DataFrame({"feature_id": measured.id, "smiles": [DEET, "CCN(CC)C(=O)Cc1ccccc1"]})

    def evidence(spectrum, **options):
        return elute.rerank(candidates, spectra=[spectrum], **options).table.evidence_spectrum.tolist()

    assert evidence(mislabelled, collision_energy="60 NCE") == evidence(measured) != evidence(mislabelled)


def test_a_partial_method_with_an_unknown_column_gives_times_and_states_its_assumptions(caplog):
    method = {"column": "Acquity BEH C81", "eluent": {"A": "0.1% heptafluorobutyric acid in water"}}
    assert elute.predict_rt([DEET], method=method, anchors=STANDARDS).rt_pred[0] > 2
    for assumed in ("the flow is not given", "the dead time", "pH is not given: 2.1", "The nearest are"):
        assert assumed in caplog.text


def test_a_second_time_for_one_standard_is_shown_as_distrusted():
    standards = example("standards")
    doublet = standards.nsmallest(1, "rt (min)").assign(**{"name": "doublet", "rt (min)": 11.0})
    anchors = elute.calibrate(method=METHOD, anchors=pd.concat([standards, doublet])).anchors.set_index("name")
    assert anchors.distrusted["doublet"]
    assert anchors.distrusted.sum() <= 3


def test_results_depend_on_neither_row_order_nor_atom_order_nor_cores(data):
    given = pd.read_csv(data / "speed.tsv", sep="\t").head(700)
    respelt = [Chem.MolToRandomSmilesVect(Chem.MolFromSmiles(text), 1, randomSeed=1)[0] for text in given.smiles]
    shuffled = given.assign(smiles=respelt).sample(frac=1, random_state=0)
    times, peaks = [], []
    for table, jobs in ((given, 1), (shuffled, 2)):
        predicted = elute.predict_rt(table, method=METHOD, anchors=STANDARDS, jobs=jobs)
        times.append(predicted.drop(columns="smiles").sort_index().to_csv())
        elute.predict_spectra(table, jobs=jobs, out="library.mgf")
        records = Path("library.mgf").read_text().split("END IONS\n\n")
        peaks.append(sorted(record.partition("COMMENT")[2] for record in records))
    assert times[0] == times[1]
    assert peaks[0] == peaks[1]


OFFLINE = """
import sys
from elute.adapters.cli import main

def refuse_the_network(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        raise SystemExit(f"{event} {arguments}")

sys.addaudithook(refuse_the_network)
status = main(sys.argv[1:])
print(*sys.modules)
sys.exit(status)
"""


@pytest.mark.parametrize(
    ("arguments", "unneeded"),
    [
        (["predict-rt", EXAMPLES / "structures.tsv", "--out", "out.tsv"], {"pandas", "scipy.linalg"}),
        (["predict-spectra", EXAMPLES / "structures.tsv", "--out", "out.msp"], {"pandas", "scipy.linalg"}),
        (["rerank", EXAMPLES / "candidates.tsv", "--spectra", EXAMPLES / "spectra.mgf", "--out", "out.tsv"], set()),
        (["annotate", EXAMPLES / "spectra.mgf", "--database", EXAMPLES / "structures.tsv", "--out", "out.tsv"], set()),
    ],
    ids=["predict-rt", "predict-spectra", "rerank", "annotate"],
)
def test_a_command_needs_no_network_no_writable_home_and_no_slow_import(arguments, unneeded, monkeypatch):
    arguments = list(map(str, [*arguments, "--method", METHOD, "--anchors", STANDARDS]))
    monkeypatch.setenv("XDG_CACHE_HOME", str(Path("cache").resolve()))
    assert main(arguments) == 0  # compiles the kernels, if this is their first use
    (out,) = Path().glob("out.???")
    expected = out.read_bytes()
    out.unlink()
    Path("home").touch()  # not even root can write inside a file
    environment = os.environ | dict.fromkeys(("HOME", "XDG_CACHE_HOME"), str(Path("home").resolve()))
    run = subprocess.run([sys.executable, "-c", OFFLINE, *arguments], env=environment, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    assert out.read_bytes() == expected
    assert not {"torch", "matchms", "pyopenms", *unneeded} & set(run.stdout.split())


def test_onnx_runtime_starts_no_telemetry():
    """Its uploader is native code, which an audit hook cannot see; but it first leaves a device id in the home."""
    home = Path("home").resolve()
    home.mkdir()
    command = [sys.executable, "-c", f"import elute; elute.predict_rt([{DEET!r}], method={str(METHOD)!r})"]
    subprocess.run(command, env={"HOME": str(home)}, check=True, capture_output=True)
    assert not list(home.rglob("*onnxruntime*"))
