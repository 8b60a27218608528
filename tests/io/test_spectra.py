import gzip

import numpy as np
import pytest

from elute.errors import InputError
from elute.io.spectra import read_spectra
from elute.notes import listening


def block(*fields, peaks="50.1 10"):
    return "\n".join(["BEGIN IONS", *fields, peaks, "END IONS", ""])


@pytest.fixture
def read(tmp_path):
    def read(text, rt_unit=None):
        (tmp_path / "spectra.gz").write_bytes(gzip.compress(text.encode()))
        return list(read_spectra(tmp_path / "spectra.gz", rt_unit))

    return read


def test_mgf(read):
    fields = "FEATURE_ID=589266962313865030", "PEPMASS=195.0877 1e6", "RTINSECONDS=90", "COLLISION_ENERGY=35 NCE"
    [spectrum] = read("CHARGE=1-\n" + block(*fields, peaks="138.066\t2E2\n42.03 1\n60 0").replace("\n", "\r\n"))
    assert (spectrum.id, spectrum.precursor_mz, spectrum.rt_min) == ("589266962313865030", 195.0877, 1.5)
    assert (spectrum.mz.tolist(), spectrum.intensity.tolist()) == ([42.03, 138.066], [1, 200])
    assert (spectrum.polarity, spectrum.collision.energy_text) == (-1, "35 NCE")


@pytest.mark.parametrize(
    "peaks",
    [
        "41.5 12\n43 80",
        "41.5 12; 43 80;",
        '41.5 12 "a; 1 2"\n43 80 "b"',
        "41.5\t12\t15.0\n43\t80\t100",
        "41,5 12\n43 80",
        "41.5,12\n43,80",
        "(41.5 12) (43 80)",
    ],
)
def test_msp_peak_spellings(read, peaks):
    first, empty, last = read(f"Name: a\nNum Peaks: 2\n{peaks}\n\nNAME: b\nNum Peaks: 0\nSMILES: C\nNAME: c\n1 2\n")
    assert (first.mz.tolist(), first.intensity.tolist()) == ([41.5, 43], [12, 80])
    assert (empty.id, len(empty.mz), last.id, last.structure) == ("b", 0, "c", "C")


@pytest.mark.parametrize(("charge", "polarity"), [("-0", -1), ("-1-", -1), ("1-", -1), ("1+", 1), ("1", 1), ("0+", 0)])
def test_odd_charges(read, charge, polarity):
    assert read(block(f"CHARGE={charge}"))[0].polarity == polarity


@pytest.mark.parametrize("field", ["ADDUCT=[M-H]-", "IONMODE=negative"])
def test_a_positive_charge_in_a_negative_run_is_overruled_aloud(read, field):
    with listening() as said:
        assert read(block("CHARGE=1+", field))[0].polarity == -1
    assert "charge disagrees" in said[0]


def test_ms1_blocks_are_never_taken_for_ms2(read):
    text = block("FEATURE_ID=1", peaks="1 1") + block("FEATURE_ID=1", "MSLEVEL=2", peaks="2 1")
    text += block("FEATURE_ID=2", "SPECTYPE=SINGLE_SCAN") + block("FEATURE_ID=3", "MSLEVEL=1")
    text += block("FEATURE_ID=4", peaks="4 1")
    assert [(one.id, one.mz.tolist()) for one in read(text)] == [("1", [2]), ("2", []), ("3", []), ("4", [4])]


def test_a_time_without_a_unit_is_left_out_until_the_option_gives_one(read):
    record = "NAME: a\nRETENTIONTIME: {}\nNum Peaks: 1\n1 2\n"
    assert read(record.format("[0.21054245 minute]"))[0].rt_min == 0.21054245
    assert read(record.format("[0.21054245]"), "min")[0].rt_min == 0.21054245
    with listening() as said:
        assert np.isnan(read(record.format("[0.21054245]"))[0].rt_min)
    assert "--spectra-rt-unit" in said[0]


def test_faults_in_one_record_are_said_and_stop_nothing(read):
    with listening() as said:
        spectra = read("NAME: a\nCOLLISION_ENERGY: high\nNum Peaks: 3\n1 2\n3 x\n\nNAME: b\nNum Peaks: 1\n5 6\n")
    assert [spectrum.mz.tolist() for spectrum in spectra] == [[1], [5]]
    assert all(cause in " ".join(said) for cause in ("cut short", "not numbers", "collision energy"))


@pytest.mark.parametrize(
    ("text", "cause"), [(block() + "BEGIN IONS\n1 2\n", "cut short"), ("id,smiles\n", "no spectra")]
)
def test_bad_files(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


def test_broken_mzml(tmp_path):
    (tmp_path / "run.mzML").write_text("<mzML><run")
    with pytest.raises(InputError, match="not readable as mzML"):
        list(read_spectra(tmp_path / "run.mzML"))


@pytest.mark.parametrize(
    ("name", "count", "first_id", "first_s"),
    [
        ("mzmine/mzmine3_full/mzmine3.9.0.mgf", 141, "13", 572.766),
        ("mzmine/mzmine4_full/mzmine4.5.37.mgf", 80, "1", 121.98),
        ("mzmine/study_mapp257/mapp_batch_00257.mgf", 290, "1", 28.28),
        ("mzmine/study_mapp257/mapp_batch_00257_sirius.mgf", 290, "1", 28.28),
        ("sirius/study_dbgi/features_ms2.mgf", 678, "1", 30.237),
        ("sirius/study_dbgi/sirius.mgf", 678, "1", 30.24),
        ("sirius/sirius6_all/example_spectra_mini.mgf", 57, "7", 9.55),
        ("sirius/ms/SiriusExport_2_output.ms", 29, "10333458062711546021", 438.351),
        ("sirius/galaxy/generic.msp", 11, "MZ:70.0659", np.nan),
        ("openms/GNPSExport_1_out.mgf", 199, "e_2271573247273184149", 290.8417),
        ("mzml/AssayGeneratorMetabo_input.mzML", 213, "sample=1", 430.14),
        ("msdial/v5/MspShort.msp", 295, "0", 1166.7318),
        ("metfrag/galaxy/winter_pos.msp", 3, "1", np.nan),
        ("mzspeclib/spice.mzSpecLib.txt", 11, "JWH-250-5OH", np.nan),
        ("msp/massbank_eu_lc.txt", 1, "L-Glutamic", 35.4),
        ("msp/massbank_five_spectra.msp", 5, "ADP", np.nan),
        ("msp/massbank_nist_for_tests.msp", 2, "Tris(2-butoxyethyl)", np.nan),
        ("msp/minimona.msp", 30, "Ritonavir", np.nan),
        ("msp/msdial_pos.msp", 6, "w/o", np.nan),
        ("msp/multiline_semicolon.msp", 2, "Compound", np.nan),
        ("msp/riken_style_five_spectra.msp", 5, "ADP", np.nan),
    ],
)
def test_real_files(data, name, count, first_id, first_s):
    spectra = list(read_spectra(data / "formats" / name))
    assert (len(spectra), spectra[0].id.split()[0]) == (count, first_id)
    assert spectra[0].rt_min * 60 == pytest.approx(first_s, abs=1e-3, nan_ok=True)


def test_only_the_blocks_marked_ms2_are_read_from_mzmines_sirius_export(data):
    path = data / "formats/mzmine/study_mapp257/mapp_batch_00257_sirius.mgf"
    marked = [text for text in path.read_text().split("BEGIN IONS") if "MSLEVEL=2" in text]
    peak_counts = [sum(line[:1].isdigit() for line in text.splitlines()) for text in marked]
    assert [len(spectrum.mz) for spectrum in read_spectra(path)] == peak_counts


def test_mona_hides_structures_in_comments(data):
    path = data / "formats/msp/minimona.msp"
    assert sum(bool(spectrum.structure) for spectrum in read_spectra(path)) == path.read_text().count("SMILES=") == 8
