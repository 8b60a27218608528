import inspect
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import elute
from elute.adapters.cli import main
from elute.options.catalogue import COMMANDS
from elute.options.schema import describe


def test_help_imports_nothing_heavy():
    code = "import sys, elute.adapters.cli as cli; cli.build_parser().format_help(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], check=True, capture_output=True, text=True).stdout.split()
    assert not {"numpy", "pandas", "rdkit", "numba", "onnxruntime"} & set(loaded)


@pytest.mark.parametrize("entry", COMMANDS, ids=lambda entry: entry.name)
def test_every_option_is_in_the_help_and_in_python(entry, capsys):
    with pytest.raises(SystemExit):
        main([*entry.name.split(), "--help"])
    shown, options = capsys.readouterr().out, describe(entry.options)
    assert all(one.flag in shown for one in options)
    assert set(inspect.signature(getattr(elute, entry.python_name)).parameters) == {one.name for one in options}


def test_an_outside_package_is_listed_and_chosen_by_name(timed_flags):
    def run(*arguments):
        command = [sys.executable, "-m", "elute.adapters.cli", *arguments]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout

    assert "Counts carbons" in run("plugins")
    Path("in.tsv").write_text("smiles\nCCCO\n")
    run("predict-rt", "in.tsv", *timed_flags, "--out", "out.tsv")
    assert pd.read_csv("out.tsv", sep="\t").roi.tolist() == [3]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.tsv", "--out", "out.tsv"], "missing.tsv (STRUCTURES) does not exist"),
        (["names.tsv", "--out", "out.tsv"], "no smiles or inchi column"),
        (["in.tsv", "--out", "in.tsv"], "would be overwritten"),
        (["in.tsv", "--out", "nowhere/out.tsv"], "does not exist"),
        (["in.tsv", "--out", "out.tsv", "--jobs", "-1"], "--jobs should be at least 0"),
        (["in.tsv", "--out", "out.tsv", "--device", "tpu"], "--device should be cpu or cuda"),
        (["in.tsv", "--out", "out.tsv", "--column", "smile"], "ROLE=HEADER"),
    ],
)
def test_a_bad_input_gives_one_message_and_no_output(arguments, message, timed_flags, capsys):
    Path("in.tsv").write_text("smiles\nCCO\n")
    Path("names.tsv").write_text("name\tmass\nethanol\t46\n")
    assert main(["predict-rt", *arguments, *timed_flags]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert {path.name for path in Path().iterdir()} == {"in.tsv", "names.tsv", "method.yaml"}


def test_a_fault_late_in_a_file_leaves_no_output(many, timed_flags):
    Path(many).write_text(Path(many).read_text() + "c\tCCO\tone cell too many\n")
    assert main(["predict-rt", many, *timed_flags, "--out", "out.tsv"]) == 1
    assert main(["predict-spectra", many, "--spectrum-predictor", "methylenes", "--out", "out.msp"]) == 1
    assert {path.name for path in Path().iterdir()} == {many, "method.yaml"}


@pytest.mark.parametrize(("extra", "message"), [("--ancors", "did you mean --anchors"), ("--out", "given twice")])
def test_a_misspelt_or_repeated_option_is_named(extra, message, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["predict-rt", "in.tsv", "--out", "out.tsv", extra, "x"])
    assert message in capsys.readouterr().err


def test_an_unknown_plugin_gets_the_installed_names(method):
    with pytest.raises(elute.InputError, match=r"installed: .*carbons"):
        elute.predict_rt(["CCO"], method=method, roi_predictor="carbon")


def test_columns_are_searched_by_parts_of_words():
    assert elute.columns("beh phen", roi_predictor="carbons")["name"].tolist() == ["Waters ACQUITY UPLC BEH Phenyl"]
    assert elute.columns("xbrige", roi_predictor="carbons")["name"][0] == "Waters XBridge BEH Amide"


def test_the_reporter_gets_the_result_settings_and_notes(timed, monkeypatch):
    runs = []

    class Reporters:
        def load(self, name):
            return self

        def write(self, run, path):
            runs.append((run, path))

    monkeypatch.setattr("elute.registry.REPORTERS", Reporters())
    result = elute.calibrate(anchors=pd.DataFrame({"smiles": ["CCO"], "rt": [2]}), report="fit.html", **timed)
    ((run, path),) = runs
    assert (run.command, run.result, path) == ("calibrate", result, Path("fit.html"))
    assert run.settings["--calibrator"] == "line"
    assert any("pH is not given" in note for note in run.notes)
