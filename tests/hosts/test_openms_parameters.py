from pathlib import Path
from xml.etree import ElementTree

import pyopenms
import pytest

from elute.adapters import openms
from elute.adapters.openms.main import main
from elute.adapters.openms.nodes import LIBRARY, NODES, RERANK

FEATURES = "<?xml version='1.0'?>\n<featureMap version='1.9'><featureList count='0'></featureList></featureMap>"


def _values(path):
    parameters = pyopenms.Param()
    pyopenms.ParamXMLFile().load(str(path), parameters)
    return {key.partition(":1:")[2]: parameters.getValue(key) for key in parameters.keys()}  # noqa: SIM118


@pytest.mark.parametrize("node", NODES, ids=lambda node: node.name)
def test_ini_and_ctd_are_valid(node, host, openms_share, run):
    schemas = openms_share / "SCHEMAS"
    run(node.name, "-write_ini", "node.ini", "-write_ctd", ".", "-collision_energy", "35 NCE")
    run(host("xmllint"), "--noout", "--nonet", "--schema", schemas / "Param_1_7_0.xsd", "node.ini")
    run(host("xmllint"), "--noout", "--nonet", "--schema", schemas / "CTD_0_3.xsd", f"{node.name}.ctd")


def test_the_command_line_overrides_an_ini_file_that_openms_wrote():
    first = ["-ppm", "5", "-adduct", "[M-H]-", "[M+Cl]-", "-instrument", "TOF", "-no_progress"]
    assert main(RERANK, [*first, "-write_ini", "first.ini"]) == 0
    parameters = pyopenms.Param()
    pyopenms.ParamXMLFile().load("first.ini", parameters)
    pyopenms.ParamXMLFile().store("stored.ini", parameters)
    assert main(RERANK, ["-ini", "stored.ini", "-ppm", "7.5", "-write_ini", "second.ini"]) == 0
    expected = {"ppm": 7.5, "adduct": ["[M-H]-", "[M+Cl]-"], "instrument": "tof", "no_progress": True, "threads": 1}
    assert expected.items() <= _values("second.ini").items()


def test_instances_and_common_sections():
    Path("many.ini").write_text("""<PARAMETERS>
        <NODE name="common"><ITEM name="threads" value="3"/><ITEM name="of_another_tool" value="x"/></NODE>
        <NODE name="EluteRerank">
            <NODE name="1"><ITEM name="ppm" value="1"/></NODE><NODE name="2"><ITEM name="ppm" value="2"/></NODE>
        </NODE></PARAMETERS>""")
    assert main(RERANK, ["-ini", "many.ini", "-instance", "2", "-write_ini", "second.ini"]) == 0
    assert {"ppm": 2, "threads": 3}.items() <= _values("second.ini").items()


@pytest.mark.parametrize(
    ("words", "code", "message"),
    [
        ("-in absent.featureXML", 1, "absent.featureXML does not exist"),
        ("-ini absent.ini", 1, "absent.ini does not exist"),
        ("-in db.tsv", 3, "neither featureXML nor consensusXML"),
        ("-in cut.featureXML", 3, "not readable as featureXML"),
        ("-in_spectra db.tsv", 3, "not readable as mzML"),
        ("-database in.featureXML", 3, "in.featureXML"),
        ("-ini db.tsv", 3, "not an INI file"),
        ("-in empty.featureXML", 4, "is empty"),
        ("-out absent/out.featureXML", 5, "does not exist"),
        ("-out in.featureXML", 5, "would be overwritten"),
        ("-log absent/log.txt", 5, "cannot write"),
        ("-ppm -3", 6, "-ppm should be at least 0.1"),
        ("-ppm many", 6, "-ppm should be a number"),
        ("-ppm 1 2", 6, "takes one value"),
        ("-rt_unit h", 6, " -rt_unit should be min or s"),
        ("-metod m.yaml", 6, "did you mean -method?"),
        ("-ini unknown.ini", 6, "no parameter -width"),
        ("-ini unknown.ini -instance 2", 6, "no section EluteRerank:2"),
        ("-adduct H+", 6, "not understood"),
        ("-out out.consensusXML", 6, "should end in .featureXML"),
        ("-database", 7, "-database is required"),
        ("-out", 7, "-out or -out_mztab"),
    ],
)
def test_exit_codes(words, code, message, capsys):
    files = {
        "in.featureXML": FEATURES,
        "cut.featureXML": FEATURES[:-20],
        "empty.featureXML": "",
        "db.tsv": "smiles\nCCO",
    }
    files["unknown.ini"] = (
        '<PARAMETERS><NODE name="EluteRerank"><NODE name="1"><ITEM name="width" value="1"/></NODE></NODE></PARAMETERS>'
    )
    for name, text in files.items():
        Path(name).write_text(text)
    usual = {"-in": "in.featureXML", "-database": "db.tsv", "-out": "out.featureXML"}
    rest = [word for pair in usual.items() if pair[0] not in words.split() for word in pair]
    assert main(RERANK, [*rest, *words.split()]) == code
    assert message in capsys.readouterr().err
    assert not list(Path().glob("*out*"))


def test_a_map_without_features_passes_through():
    Path("in.featureXML").write_text(FEATURES)
    Path("db.tsv").write_text("smiles\nCCO")
    words = "-in in.featureXML -database db.tsv -out out.featureXML -out_mztab out.mzTab -out_table out.tsv"
    assert main(RERANK, words.split()) == 0
    assert ElementTree.parse("out.featureXML").find("featureList").get("count") == "0"


def test_help_folds_advanced_parameters_away(capsys):
    assert main(LIBRARY, ["--help"]) == 0
    assert "-in <file>*" in (usual := capsys.readouterr().out) and "-debug" not in usual
    assert main(LIBRARY, ["--helphelp"]) == 0
    assert "-debug" in capsys.readouterr().out


def test_messages_go_to_the_log(examples):
    assert main(LIBRARY, ["-in", str(examples / "mixture.tsv"), "-out", "out.msp", "-log", "node.log"]) == 0
    assert "EluteLibrary: where no adduct is given, [M+H]+ is assumed; -adduct sets it" in Path("node.log").read_text()


def test_the_shipped_workflow_is_current(run):
    run("elute-openms", "workflow", "new.toppas")
    shipped = Path(openms.__file__).with_name("identify.toppas").read_text()
    assert Path("new.toppas").read_text() == shipped, "run `elute-openms workflow adapters/openms/identify.toppas`"


@pytest.mark.parametrize(
    ("registry", "listing"), [("OpenMS.tsv", "elute.tsv"), ("EXTERNAL", "INTERNAL/EluteRerank.ttd")]
)
def test_registering_with_a_simulated_installation(registry, listing, run):
    tools, runner = Path("openms/share/OpenMS/TOOLS"), Path("openms/bin/ExecutePipeline")
    tools.mkdir(parents=True)
    runner.parent.mkdir()
    (tools / registry).touch()
    runner.touch(0o755)
    for _ in range(2):
        run("elute-openms", "register", "--openms", "openms")
    assert "EluteRerank" in (tools / listing).read_text()
    assert "EluteLibrary -- " in run(runner.with_name("EluteLibrary").resolve(), "--help")
    assert "--openms" in run("elute-openms", "register", "--openms", tools, status=1)
