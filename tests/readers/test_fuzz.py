"""Whatever a file holds, reading it gives a sound result or an InputError."""

import io
import zipfile
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from elute.errors import InputError
from elute.io.output import table_writer
from elute.io.spectra import read_spectra
from elute.io.tables import read_table
from elute.studies import load_study

seeded = settings(derandomize=True, max_examples=100, deadline=None, database=None)

MOLFILE = (
    "a\n\n\n  2  1  0  0  0  0  0  0  0  0999 V2000\n"
    + "    0.0000    0.0000    0.0000 C   0  0\n" * 2
    + "  1  2  1  0\n"
)
SPECTRA = {
    "a.mgf": "BEGIN IONS\nFEATURE_ID=1\nPEPMASS=47.049\nCHARGE=1+\nRTINSECONDS=90\nMSLEVEL=2\n29 1\n31 5\nEND IONS\n"
    * 2,
    "a.msp": 'NAME: 1\nPRECURSORMZ: 47.049\nCOLLISION_ENERGY: 20 eV\nComments: "rt=1 min"\nNum Peaks: 2\n29 1; 31 5\n\n'
    * 2,
    "a.ms": ">compound 1\n>parentmass 47.049\n>rt 90\n>ms1peaks\n47 1\n>collision 20\n29 1\n31 5\n" * 2,
    "a.mzSpecLib.txt": "<mzSpecLib>\n<Spectrum=1>\nMS:1003061|name=1\nMS:1000744|m/z=47.049\n[1]MS:1000894|time=90\n"
    "[1]UO:0000000|unit=UO:0000010|second\nMS:1000045|energy=20\n<Peaks>\n29\t1\t?\n31\t5\n",
    "a.txt": "CH$NAME: 1\nMS$FOCUSED_ION: PRECURSOR_M/Z 47.049\nPK$PEAK: m/z int.\n  29 1 9\n  31 5 9\n//\n",
}
CANDIDATES = {
    "plain.csv": 'feature_id,smiles,score,rt,adduct\n1,CCO,0.5,1.5,[M+H]+\n1,COC,"0,25",1.5,M+H\n2,CN,1,2,\n',
    "list.sdf": f"{MOLFILE}M  END\n> <feature_id>\n1\n\n$$$$\n" * 2,
    "sirius.tsv": "CSI:FingerIDScore\tsmiles\tionMass\tretentionTimeInSeconds\tid\n"
    "-1\tCCO\t47.049\t90\t0_a_1\n-2\tCN\t32\t9\t1_a_2\n",
    "metfrag.csv": "Score,FragmenterScore,SMILES,retention_time\n1.0,20,CCO,90\n0.5,10,COC,90\n",
    "gnps.tsv": "#Scan#\tMQScore\tSmiles\tSpecMZ\tRT_Query\n1\t0.9\tCCO\t47.049\t90\n",
    "msdial.txt": "\t\tClass\nAlignment ID\tAverage Mz\tSMILES\tMS/MS spectrum\n1\t47.049\tCCO\t29:1 31:5\n",
    "a.mztab": "MTD\tmzTab-version\t2.0.0-M\n"
    "SFH\tSMF_ID\tSME_ID_REFS\tretention_time_in_seconds\nSMF\t1\t1|2\t90\nSMF\t2\tnull\t9\n"
    "SEH\tSME_ID\tevidence_input_id\tsmiles\trank\nSME\t1\t1\tCCO\t1\nSME\t2\t1\tCOC\t2\n",
}
PIECES = [
    *"\n\t,;|\"'=:#>[]()-+.0 \r\xb2\x0c\xa0",
    "",
    "nan",
    "inf",
    "1e999",
    "1e308",
    "-1",
    "N/A",
    "9" * 30,
    "\n\n",
    "1,234",
]


@st.composite
def damaged(draw, text):
    for _ in range(draw(st.integers(1, 4))):
        start, length = draw(st.integers(0, len(text))), draw(st.sampled_from([0, 0, 1, 1, 3, 6, 20, 500]))
        text = text[:start] + draw(st.sampled_from(PIECES) | st.text(max_size=3)) + text[start + length :]
    return text


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fuzz")
    for name, text in (SPECTRA | CANDIDATES).items():
        (folder / name).write_text(text)
    return folder


def check_study(candidates, spectra):
    with suppress(InputError):
        study = load_study(candidates, spectra)
        read = study.candidates
        columns = (
            read.feature_ids,
            read.structures,
            read.scores,
            read.adducts,
            read.rt_min,
            read.precursor_mz,
            read.remarks,
        )
        assert {len(column) for column in columns} == {len(read.table)}
        assert sorted(np.concatenate([feature.rows for feature in study.features])) == list(range(len(read.table)))
        assert not np.isinf([read.scores, read.rt_min, read.precursor_mz]).any()


def test_the_undamaged_files_are_read(folder):
    for name in SPECTRA:
        assert load_study(folder / "plain.csv", folder / name).features[0].spectra
    for name in CANDIDATES:
        assert load_study(folder / name, folder / "a.mgf").candidates.structures[0] in ("CCO", "CC")


@pytest.mark.parametrize("name", SPECTRA)
@seeded
@given(st.data())
def test_damaged_spectra(folder, name, drawn):
    path = folder / f"damaged-{name}"
    path.write_text(drawn.draw(damaged(SPECTRA[name])), "utf-8")
    with suppress(InputError):
        for spectrum in read_spectra(path):
            assert (np.diff(spectrum.mz) >= 0).all() and (spectrum.intensity > 0).all()
            assert np.isfinite([spectrum.mz, spectrum.intensity]).all()
    check_study(folder / "plain.csv", path)


@pytest.mark.parametrize("name", CANDIDATES)
@seeded
@given(st.data())
def test_damaged_candidates(folder, name, drawn):
    (folder / f"damaged-{name}").write_text(drawn.draw(damaged(CANDIDATES[name])), "utf-8")
    check_study(folder / f"damaged-{name}", folder / "a.mgf")


@seeded
@given(damaged("ionMass\t47.049\nrt\t90:NaN\n"), damaged("CSI:FingerIDScore\tsmiles\n-1\tCCO\n"), st.integers(0, 900))
def test_damaged_zipped_projects(folder, info, candidates, broken_at):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("1_a_1/compound.info", info)
        archive.writestr("1_a_1/structure_candidates.tsv", candidates)
    packed = content.getvalue()
    (folder / "project.zip").write_bytes(packed[:broken_at] + b"\xff" + packed[broken_at + 1 :])
    check_study(folder / "project.zip", None)


@pytest.mark.parametrize("name", ["out.tsv", "out.csv"])
@seeded
@given(st.lists(st.text('ab1 ,;\t"=+-@(\n', max_size=6), min_size=1, max_size=6))
def test_what_is_written_reads_back(folder, name, names):
    # In TSV, a cell with both tabs and line ends cannot be told from rows with stray quotes.
    assume(name == "out.csv" or not any("\t" in text and "\n" in text for text in names))
    with table_writer(folder / name, ["smiles", "name", "id"]) as write:
        write([["C"] * len(names), names, range(len(names))])
    assert read_table(folder / name).columns[1] == names
