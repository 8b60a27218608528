import os
import shutil
import sys
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
import pyopenms
import pytest

import elute
from elute.adapters import openms
from elute.adapters.openms.main import main
from elute.adapters.openms.nodes import LIBRARY, RERANK
from elute.io.spectra import read_spectra

RUN = "formats/mzml/AssayGeneratorMetabo_input.mzML"
AS_OPENMS_FILES = Path(__file__).resolve().parents[2] / "benchmarks/openms_inputs.py"
FRAGMENTED = {
    "cyproconazole": "CC(C1CC1)C(O)(Cn1cncn1)c1ccc(Cl)cc1",
    "fenamiphos": "CCOP(=O)(NC(C)C)Oc1ccc(SC)c(C)c1",
    "fluopicolide": "O=C(NCc1ncc(C(F)(F)F)cc1Cl)c1c(Cl)cccc1Cl",
    "guthion": "COP(=S)(OC)SCn1nnc2ccccc2c1=O",
    "myclobutanil": "CCCCC(C#N)(Cn1cncn1)c1ccc(Cl)cc1",
}
PESTICIDES = FRAGMENTED | {"uniconazole": "CC(C)(C)C(O)C(=Cc1ccc(Cl)cc1)n1cncn1"}


@pytest.fixture
def pesticides():
    pd.DataFrame({"id": PESTICIDES.keys(), "name": PESTICIDES.keys(), "smiles": PESTICIDES.values()}).to_csv(
        "pesticides.tsv", sep="\t", index=False
    )
    return Path("pesticides.tsv").resolve()


def _node(node, *words):
    assert main(node, list(map(str, words))) == 0


def _ranked_hits(path):
    """elute's hits as a table, read without pyopenms."""
    return pd.DataFrame(
        {"feature": feature.get("id")[2:], "score": float(hit.get("score"))}
        | {one.get("name"): one.get("value") for one in hit}
        for feature in ElementTree.parse(path).findall("*/*[PeptideIdentification]")
        for hit in feature.findall("PeptideIdentification[@score_type='elute_score']/PeptideHit")
    )


@pytest.fixture
def installation(host, openms_share):
    """A copy of as much of the real OpenMS as the workflow needs, so that registering changes nothing outside."""
    folder = Path("openms").resolve()
    (folder / "bin").mkdir(parents=True)
    for name in ("ExecutePipeline", "FeatureFinderMetabo"):
        shutil.copy(host(name), folder / "bin")
    shutil.copytree(openms_share, folder / "share/OpenMS", copy_function=os.symlink)
    return folder


def test_execute_pipeline_runs_the_shipped_workflow(data, pesticides, installation, host, run, read_mztab):
    assert "EluteRerank.ttd" in run("elute-openms", "register", "--openms", installation)
    node = '<NODE name="{}"><ITEMLIST name="url_list" type="string"><LISTITEM value="{}"/></ITEMLIST></NODE>'
    nodes = node.format(1, (data / RUN).as_uri()) + node.format(2, pesticides.as_uri())
    Path("inputs.trf").write_text(f'<PARAMETERS version="1.7.0">{nodes}</PARAMETERS>')
    workflow = Path(openms.__file__).with_name("identify.toppas")
    words = ["-in", workflow, "-resource_file", "inputs.trf", "-out_dir", Path.cwd()]
    run(installation / "bin/ExecutePipeline", *words, OPENMS_DATA_PATH=str(installation / "share/OpenMS"))

    (features,) = Path("TOPPAS_out/features").glob("*.featureXML")
    with_spectra = _ranked_hits(features).dropna(subset="elute_evidence_spectrum")
    assert set(with_spectra["description"].str.strip("[]")) >= set(FRAGMENTED)
    assert "the file is valid" in run(host("FileInfo"), "-in", features, "-v")
    assert "Number of features: 142" in run(host("FileInfo"), "-in", features)
    _, tables = read_mztab(next(Path("TOPPAS_out/mztab").glob("*.mzTab")))
    assert len(tables["SMF"]) == 142
    assert len(tables["SME"]) == len(pd.read_csv(next(Path("TOPPAS_out/candidates").iterdir()), sep="\t"))


def test_a_written_workflow_takes_several_runs_and_the_nodes_parameters(data, pesticides, examples, host, run):
    host("ExecutePipeline")
    runs = [shutil.copy(data / RUN, name) for name in ("first run.mzML", "second.mzML")]
    run("elute-openms", "register", "--into", "bin")
    given = ["-in_spectra", *runs, "-database", pesticides.name, "-method", examples / "method.yaml"]
    run("elute-openms", "workflow", "mine.toppas", *given)
    run(Path("bin/ExecutePipeline").resolve(), "-in", "mine.toppas", "-out_dir", Path.cwd())
    outputs = list(Path("TOPPAS_out/features").glob("*.featureXML"))
    assert len(outputs) == 2 and all("elute_rt_pred_seconds" in _ranked_hits(path) for path in outputs)


def test_hits_of_accurate_mass_search_in_hmdb(data, openms_share, run):
    features = data / "formats/openms/AssayGeneratorMetabo_ffm_input.featureXML"
    run("AccurateMassSearch", "-in", features, "-out", "hits.mzTab", "-out_annotation", "hits.featureXML")
    inputs = ["-in_spectra", data / RUN, "-database", openms_share / "CHEMISTRY/HMDB2StructMapping.tsv"]
    run("EluteRerank", "-in", "hits.featureXML", *inputs, "-out", "out.featureXML")
    listed = [line.split("\t") for line in Path("hits.mzTab").read_text().splitlines() if line.startswith("SML\tHMDB")]
    ranked = _ranked_hits("out.featureXML")
    assert len(ranked) == len(listed) > 20
    assert set(ranked["smiles"].dropna()) == {cells[3] for cells in listed} - {"null"}


def test_ten_casmi_features_get_the_command_lines_ranks(data, run):
    case = data / "annotation-cases/casmi-2016"
    candidates = pd.read_csv(case / "candidates.tsv", sep="\t")
    sizes, every = candidates["feature_id"].value_counts(), list(read_spectra(case / "spectra.mgf"))
    spectra = [one for one in every if 20 < sizes[one.id] < 300][::5][:10]
    assert len(spectra) == 10 and {one.polarity for one in spectra} == {1, -1}
    chosen = candidates[candidates["feature_id"].isin([one.id for one in spectra])]
    chosen.to_csv("candidates.tsv", sep="\t", index=False)
    run(sys.executable, AS_OPENMS_FILES, case / "spectra.mgf", "candidates.tsv")
    shared = {"method": "method.yaml", "gradient": "gradient.tsv", "anchors": "standards.tsv"}
    shared = {name: case / file for name, file in shared.items()} | {
        "collision_energy": "35 NCE",
        "instrument": "orbitrap",
    }

    flags = [f"--{name.replace('_', '-')}={value}" for name, value in shared.items()]
    run("elute", "rerank", "candidates.tsv", "--spectra", case / "spectra.mgf", "--out", "expected.tsv", *flags)
    words = [word for name, value in shared.items() for word in (f"-{name}", value)]
    files = ["-in", "in.featureXML", "-in_spectra", "run.mzML", "-database", "database.tsv", "-out", "out.featureXML"]
    run("EluteRerank", *files, *words)

    expected, ranked = pd.read_csv("expected.tsv", sep="\t"), _ranked_hits("out.featureXML")
    expected = expected.loc[ranked["identifier"].str.strip("[]").astype(int)]
    assert len(ranked) == len(chosen) and expected["evidence_retention"].notna().any()
    assert ranked["elute_rank"].astype(int).tolist() == expected["elute_rank"].tolist()
    assert ranked["score"].tolist() == pytest.approx(expected["elute_score"].tolist(), abs=1e-3)
    assert ranked["elute_rt_pred_seconds"].astype(float).tolist() == pytest.approx(
        (60 * expected["rt_pred"]).tolist(), nan_ok=True
    )


def test_searching_a_database_equals_annotate(examples, run):
    run(sys.executable, AS_OPENMS_FILES, examples / "spectra.mgf")
    database, energy = examples / "structures.tsv", "45 NCE"
    given = ["-in", "in.featureXML", "-in_spectra", "run.mzML", "-database", database, "-collision_energy", energy]
    _node(RERANK, *given, "-out_table", "out.tsv", "-report", "out.html")
    expected = elute.annotate(examples / "spectra.mgf", database=database, collision_energy=energy).table
    compared = ["name", "elute_rank"]
    assert pd.read_csv("out.tsv", sep="\t")[compared].values.tolist() == expected[compared].dropna().values.tolist()
    assert "caffeine" in Path("out.html").read_text()


def _content(element):
    """All that is not elute's, with numbers as numbers. pyopenms renumbers the runs, and reorders UserParams."""

    def plain(text):
        try:
            return [f"{float(part):.6g}" for part in text.strip("[]").split(",")]
        except ValueError:
            return text.strip()

    own = {key: plain(value) for key, value in element.attrib.items() if key != "count" and "Location" not in key}
    others = [child for child in element if not any(value.startswith("elute") for value in child.attrib.values())]
    children = [_content(child) for child in others if child.tag == "UserParam"]
    children = sorted(children, key=repr) + [_content(child) for child in others if child.tag != "UserParam"]
    return element.tag, sorted(own.items()), plain(element.text or ""), children


@pytest.mark.parametrize(
    ("name", "features", "assays", "has_hits"),
    [
        ("AssayGeneratorMetabo_ams_input.featureXML", 24, 1, True),
        ("AssayGeneratorMetabo_ffm_input.featureXML", 24, 1, False),
        ("AccurateMassSearchEngine_output1.consensusXML", 7, 10, True),
        ("GNPSExport_cons1.consensusXML", 199, 2, False),
    ],
)
def test_real_maps_lose_nothing(name, features, assays, has_hits, data, read_mztab):
    source = data / "formats/openms" / name
    out, root = f"out{source.suffix}", ElementTree.parse(source).getroot()
    rows = ["88671-89-0\tone\t{myclobutanil}\tnull", "HMDB:HMDB14907\ttwo\t{uniconazole}\tnull"]
    Path("struct.tsv").write_text("\n".join(rows).format(**PESTICIDES))
    _node(RERANK, "-in", source, "-database", "struct.tsv", "-out", out, "-out_mztab", "out.mzTab", "-test")
    assert _content(ElementTree.parse(out).getroot()) == _content(root)

    _, tables = read_mztab("out.mzTab")
    elements = root.findall("featureList/feature") or root.findall("consensusElementList/consensusElement")
    assert tables["SMF"]["opt_global_feature_id"].tolist() == [element.get("id")[2:] for element in elements]
    seconds = [float(one.findtext("position") or one.find("centroid").get("rt")) for one in elements]
    assert tables["SMF"]["retention_time_in_seconds"].astype(float).tolist() == pytest.approx(seconds, abs=1e-3)
    assert tables["SMF"].filter(like="abundance_assay").shape == (features, assays)
    hits = ",".join(one.get("value").strip("[]") for one in root.iterfind(".//UserParam[@name='identifier']"))
    assert bool(hits) == has_hits
    if has_hits:
        assert tables["SME"]["opt_global_id"].tolist() == [name for name in hits.split(",") if name != "null"]
        assert len(_ranked_hits(out)) == len(tables["SME"])

    _node(RERANK, "-in", out, "-database", "struct.tsv", "-out", f"again{source.suffix}", "-test")
    assert _ranked_hits(f"again{source.suffix}").equals(_ranked_hits(out))


def test_hits_need_their_own_database(data, pesticides, capsys):
    words = ["-in", data / "formats/openms/AssayGeneratorMetabo_ams_input.featureXML", "-database", pesticides]
    words += ["-out", "out.unknown"]
    assert main(RERANK, list(map(str, words))) == 3
    assert "-source search" in capsys.readouterr().err
    _node(RERANK, *words, "-source", "search")
    assert "[myclobutanil]" in set(_ranked_hits("out.unknown")["description"])


def _matches(path):
    header, *rows = (line.split("\t") for line in Path(path).read_text().splitlines() if line.startswith("SM"))
    return pd.DataFrame(rows, columns=header)


def _check_identities(matches):
    assert {"cyproconazole", "myclobutanil", "fluopicolide"} <= set(matches["description"])
    assert matches["smiles"].tolist() == [PESTICIDES[name] for name in matches["description"]]
    assert set(matches["chemical_formula"][matches["description"] == "myclobutanil"]) == {"C15H17ClN4"}


def test_a_library_works_in_metabolite_spectral_matcher(data, pesticides, host, run):
    matcher = host("MetaboliteSpectralMatcher")
    run(
        "EluteLibrary", "-in", pesticides, "-out", "library.mzML", "-collision_energy", "20-50 eV", "-instrument", "tof"
    )
    assert "the file is valid" in run(host("FileInfo"), "-in", "library.mzML", "-v")
    run(matcher, "-in", data / RUN, "-database", "library.mzML", "-out", "matches.mzTab")
    _check_identities(_matches("matches.mzTab"))


def test_a_library_works_in_pyopenms(data, pesticides):
    _node(LIBRARY, "-in", pesticides, "-out", "library.mzML", "-collision_energy", "20-50 eV", "-instrument", "tof")
    measured, library, matches = pyopenms.MSExperiment(), pyopenms.MSExperiment(), pyopenms.MzTab()
    file = pyopenms.MzMLFile()
    options = file.getOptions()
    options.setMSLevels([2])
    file.setOptions(options)
    file.load(str(data / RUN), measured)
    file.load("library.mzML", library)
    pyopenms.MetaboliteSpectralMatching().run(measured, library, matches)
    pyopenms.MzTabFile().store("matches.mzTab", matches)
    _check_identities(_matches("matches.mzTab"))


def test_every_format_of_library_holds_the_command_lines_spectra(examples):
    given = {"adduct": ["[M+H]+", "[M-H]-"], "method": examples / "method.yaml"}
    elute.predict_spectra(examples / "mixture.tsv", out="expected.msp", **given)
    words = ["-in", examples / "mixture.tsv", "-adduct", *given["adduct"], "-method", given["method"], "-out"]
    _node(LIBRARY, *words, "out.unknown", "-out_type", "msp")
    assert Path("out.unknown").read_text() == Path("expected.msp").read_text()
    _node(LIBRARY, *words, "out.mzML")
    assert Path("out.mzML.status.tsv").read_text() == Path("expected.msp.status.tsv").read_text()
    for ours, expected in zip(read_spectra(Path("out.mzML")), read_spectra(Path("expected.msp")), strict=True):
        assert (ours.polarity, ours.precursor_mz) == (expected.polarity, expected.precursor_mz)
        assert ours.rt_min == pytest.approx(expected.rt_min, abs=1e-3)
        assert [*ours.mz, *ours.intensity] == pytest.approx([*expected.mz, *expected.intensity])
    assert not list(Path().glob(".*"))
