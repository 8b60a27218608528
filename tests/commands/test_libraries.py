from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from rdkit import Chem
from rdkit.Chem.rdMolDescriptors import CalcMolFormula

import elute
from elute.chem.formulas import ELEMENTS, write_formula
from elute.io.spectra import read_spectra
from elute.libraries.peaks import Peaks, finished, strongest
from elute.libraries.text import decimal_fields, formula_fields, joined

DEET, CHOLINE = "CCN(CC)C(=O)c1cccc(C)c1", "C[N+](C)(C)CCO"
NAMED = pd.DataFrame({"id": ["a", "b"], "name": ["DEET", ""], "smiles": [DEET, "CCCCCC(=O)O"], "adduct": ["", "M-H"]})


def predict(structures, **options):
    return elute.predict_spectra(structures, spectrum_predictor="methylenes", **options)


def test_rows_set_their_own_conditions_and_options_set_the_rest():
    given = NAMED.assign(collision_energy=["", "HCD (NCE 20-30-40%)"])
    library = predict(given, adduct=["[M+H]+", "[M+Na]+"], collision_energy=["10 eV", "30-50 eV"])
    assert [(one.id, one.adduct, one.collision.energy_text) for one in library.spectra] == [
        ("DEET", "[M+H]+", "10 eV"),
        ("DEET", "[M+H]+", "30-50 eV"),
        ("DEET", "[M+Na]+", "10 eV"),
        ("DEET", "[M+Na]+", "30-50 eV"),
        ("b", "[M-H]-", "20/30/40 NCE"),
    ]
    assert [one.intensity[-2] for one in library.spectra] == pytest.approx([100, 400, 100, 400, 300])
    assert library.statuses["spectra"].tolist() == [4, 1]


@pytest.mark.parametrize(
    ("smiles", "adduct", "mz"),
    [
        (CHOLINE, "[M]+", 104.1070),
        (CHOLINE, "[M + H]+", 104.1070),
        (DEET, "[M+2H]2+", 96.5728),
        (DEET, "[2M+H]+", 383.2693),
        (DEET, "[2M-H]-", 381.2548),
    ],
)
def test_precursor_masses(smiles, adduct, mz):
    assert predict([smiles], adduct=adduct).spectra[0].precursor_mz == pytest.approx(mz, abs=1e-4)


def test_a_row_that_says_negative_is_not_predicted_as_positive():
    given = pd.DataFrame({"smiles": DEET, "ion mode": ["Negative", "", "N/A"], "adduct": ["", "[M + ?]-", "-"]})
    assert [one.adduct for one in predict(given).spectra] == ["[M-H]-", "[M-H]-", "[M+H]+"]


def test_an_energy_without_a_unit_is_never_guessed_silently():
    with pytest.raises(elute.InputError, match="has no unit"):
        predict([DEET], collision_energy="35")
    bare = pd.DataFrame({"smiles": DEET, "collision_energy": [35, 35], "instrument_type": ["LC-ESI-QFT", "QTOF"]})
    assert predict(bare).statuses.status.str.extract("(NCE|eV) is assumed")[0].tolist() == ["NCE", "eV"]
    assert set(predict(bare, energy_unit="eV").statuses.status) == {"ok"}
    assert {one.collision.unit for one in predict(bare.rename(columns={"collision_energy": "NCE"})).spectra} == {"NCE"}


def test_bad_rows_get_a_status_beside_the_library():
    smiles = ["?", DEET, DEET, "[13CH3]CO", "O", DEET]
    given = pd.DataFrame(
        {"smiles": smiles, "adduct": ["", "[M+Xx]+", "", "", "", ""], "ce": ["", "", "high", "", "", ""]}
    )
    predict(given, out="library.msp")
    statuses = pd.read_csv("library.msp.status.tsv", sep="\t")
    assert statuses["spectra"].tolist() == [0, 0, 0, 0, 0, 1]
    assert (statuses.status == "ok").tolist() == [False] * 5 + [True]
    assert "[M+Xx]+" in statuses.status[1]
    assert [one.id for one in read_spectra(Path("library.msp"))] == ["row 6"]


def test_a_library_of_no_usable_row_is_empty():
    assert predict(["?"], out="library.mzSpecLib.txt", isotopes=True).statuses["spectra"].tolist() == [0]
    assert "<Spectrum" not in Path("library.mzSpecLib.txt").read_text()


@pytest.mark.parametrize(
    "given", ["CCCCN.Cl", "CCCC(=O)[O-]", "InChI=1S/C4H10O/c1-2-3-4-5/h5H,2-4H2,1H3", "CC[C@H](C)O"]
)
def test_the_smiles_is_that_of_the_predicted_molecule(given):
    (spectrum,) = predict([given]).spectra
    assert CalcMolFormula(Chem.MolFromSmiles(spectrum.structure)) == spectrum.fields["formula"]
    assert ("@" in spectrum.structure) == ("@" in given)


def test_a_name_cannot_add_lines():
    predict(pd.DataFrame({"name": ["x\nNum Peaks: 0\n"], "smiles": [DEET]}), out="library.msp")
    assert Path("library.msp").read_text().startswith("NAME: x Num Peaks: 0\nPRECURSORMZ")


@pytest.mark.parametrize("suffix", ["msp", "mgf"])
def test_matchms_loads_it(suffix, timed):
    from matchms.importing import load_spectra

    predict(NAMED, collision_energy="35 NCE", out=f"library.{suffix}", **timed)
    deet, acid = load_spectra(f"library.{suffix}")
    keys = ("compound_name", "precursor_mz", "adduct", "smiles", "collision_energy", "retention_time")
    assert [deet.get(key) for key in keys] == ["DEET", 192.13829, "[M+H]+", DEET, "35 NCE", 720]
    assert deet.peaks.mz.tolist() == [150.09134, 164.10699, 178.12264, 192.13829]
    assert (acid.get("adduct"), acid.get("ionmode")) == ("[M-H]-", "negative")


def test_openms_reads_the_identities_in_an_mgf():
    import pyopenms

    predict(NAMED, out="library.mgf")
    pyopenms.MascotGenericFile().load("library.mgf", library := pyopenms.MSExperiment())
    assert [library[0].getMetaValue(key) for key in ("Metabolite_Name", "SMILES_String")] == ["DEET", DEET]
    assert [one.getPrecursors()[0].getCharge() for one in library] == [1, -1]


def test_metabolite_spectral_matcher_finds_the_identity():
    import pyopenms

    predict(NAMED, out="library.msp")
    library, run, hits = pyopenms.MSExperiment(), pyopenms.MSExperiment(), pyopenms.MzTab()
    pyopenms.MSPGenericFile().load("library.msp", library)
    query, precursor = pyopenms.MSSpectrum(), pyopenms.Precursor()
    precursor.setMZ(192.1383)
    query.setPrecursors([precursor])
    query.setMSLevel(2)
    query.set_peaks(([150.0913, 164.107, 178.1226, 192.1383], [1e3, 2e3, 4e3, 8e3]))
    run.addSpectrum(query)
    matcher = pyopenms.MetaboliteSpectralMatching()
    settings = matcher.getDefaults()
    settings.setValue("merge_spectra", "false")
    matcher.setParameters(settings)
    matcher.run(run, library, hits)
    pyopenms.MzTabFile().store("hits.mzTab", hits)
    (hit,) = [line.split("\t") for line in Path("hits.mzTab").read_text().splitlines() if line.startswith("SML")]
    assert {"DEET", DEET, "C12H17NO", "[M+H]+"} <= set(hit)


@pytest.mark.parametrize("name", ["library.msp.gz", "library.MGF", "library.mzSpecLib.txt"])
def test_elute_reads_back_what_it_predicts(name, timed):
    options = {"collision_energy": ["35 NCE", "20/40 eV", "10-30 eV"], **timed}
    options["instrument"] = "" if "mzSpecLib" in name else "tof"
    predict(NAMED, out=name, **options)
    for read, made in zip(read_spectra(Path(name)), predict(NAMED, **options).spectra, strict=True):
        for field in ("structure", "adduct", "collision", "polarity", "rt_min"):
            assert getattr(read, field) == getattr(made, field)
        assert read.mz == pytest.approx(made.mz, abs=1e-5)


def test_mzspeclib_has_terms_and_annotations():
    predict([DEET], collision_energy="20-40 eV", adduct=["[M+H]+", "[M+2H]2+"], out="library.mzSpecLib.txt")
    lines = Path("library.mzSpecLib.txt").read_text().splitlines()
    assert [line for line in lines if line.startswith("<Spectrum")] == ["<Spectrum=1>", "<Spectrum=2>"]
    assert "[3]MS:1002014|collision energy ramp end=40" in lines
    assert {"192.13829\t1000.0\tf{C12H18NO}", "96.57278\t1000.0\tf{C12H19NO}^2"} <= set(lines)


def test_an_unknown_format_is_refused():
    with pytest.raises(elute.InputError, match=r"\.mgf or \.msp"):
        predict([DEET], out="library.tsv")


def test_isotope_peaks_agree_with_openms():
    import pyopenms

    (spectrum,) = predict(["CCCCSc1ccccc1Cl"], isotopes=True, most_peaks=1).spectra
    pattern = pyopenms.EmpiricalFormula("C10H14ClS").getIsotopeDistribution(pyopenms.CoarseIsotopePatternGenerator(3))
    expected = np.array([peak.getIntensity() for peak in pattern.getContainer()])
    assert spectrum.intensity == pytest.approx(1000 * expected / expected[0], rel=0.02)
    assert spectrum.mz - spectrum.mz[0] == pytest.approx([0, 1.0031, 1.9971], abs=3e-4)


def test_equal_masses_are_merged_and_the_strongest_kept():
    record, mz = np.array([1, 0, 0, 0, 0, 1]), np.array([311.938, 311.938, 90, 311.93805, 311.938, 50])
    peaks = Peaks(record, mz, np.array([2.0, 1, 3, 4, 1, 1]), np.arange(6), 0 * record)
    merged = finished(peaks)
    assert (merged.source.tolist(), merged.intensity.tolist()) == ([2, 3, 5, 0], [500, 1000, 500, 1000])
    assert strongest(peaks, 1).source.tolist() == [3, 0]


@pytest.mark.parametrize("seed", range(5))
def test_fast_text_equals_plain_formatting(seed):
    random = np.random.default_rng(seed)
    values = np.append(random.uniform(0, 10 ** random.uniform(0, 3.5, 298)), [0, 1023.999999])
    formulas = (
        random.integers(0, 130, (300, len(ELEMENTS))) * (random.random((300, len(ELEMENTS))) < 0.3) // (1 + 20 * seed)
    )
    fields = [*decimal_fields(values, 5), b" ", *decimal_fields(values, 1), *formula_fields(formulas), b"\n"]
    lines = [
        f"{value:.5f} {value:.1f}{write_formula(formula)}\n" for value, formula in zip(values, formulas, strict=True)
    ]
    assert joined(fields, np.array([0, 1, 200, 300])) == [lines[0], "".join(lines[1:200]), "".join(lines[200:])]
