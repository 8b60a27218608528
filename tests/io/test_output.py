import os
import subprocess
import sys

import numpy as np
import openpyxl
import pandas as pd
import pytest

from elute.errors import InputError
from elute.io.output import atomic_path, atomic_text, check_output, extended_headers, table_writer, write_frame
from elute.io.tables import read_table

PLAIN = [
    "007",
    "589266962313865030",
    "-1.5",
    "-1e-05",
    "-35 eV",
    "+",
    "-",
    "[M-H]-",
    "C/C=C\\C",
    "(+)-catechin",
    "#N/A",
]
FORMULAS = ["=1+1", "+1+1", "-2+3", "@SUM(A1)", '=HYPERLINK("a","b")', "-cmd|' /c x'!A0", " =1+1"]
AWKWARD = ['5" long', "a,b", "a\tb", "two\nlines", "one, two\nlines", "<script>", "\N{GREEK SMALL LETTER ALPHA}-pinene"]


def write_names(path, names):
    with table_writer(path, ["name", "smiles"]) as write:
        for name in names:
            write([[name], ["C"]])


@pytest.mark.parametrize("name", ["a.tsv", "a.csv", "a.tsv.gz", "a.xlsx", "a.xlsx.gz"])
def test_users_text_reads_back_unchanged(tmp_path, name):
    write_names(tmp_path / name, PLAIN + FORMULAS + AWKWARD)
    assert read_table(tmp_path / name).columns[0] == PLAIN + FORMULAS + AWKWARD


def test_other_programs_see_only_formulas_changed(tmp_path):
    write_names(tmp_path / "a.tsv", PLAIN + AWKWARD + FORMULAS)
    names = pd.read_csv(tmp_path / "a.tsv", sep="\t", dtype=str, keep_default_na=False)["name"].tolist()
    assert names == PLAIN + AWKWARD + ["'" + formula for formula in FORMULAS]


def test_a_workbook_holds_numbers_and_text_but_no_formula(tmp_path):
    write_names(tmp_path / "a.xlsx", ["-1.5", "007", "589266962313865030", *FORMULAS])
    cells = openpyxl.load_workbook(tmp_path / "a.xlsx").active["A"][1:]
    assert [cell.data_type for cell in cells] == ["n"] + ["s"] * (len(cells) - 1)


def test_frames_with_numbers_gaps_and_repeated_headers(tmp_path):
    frame = pd.DataFrame(
        {"a": np.array([0.1, np.nan], np.float32), "b": pd.array([1, None], "Int64"), "c": [None, 0.25]}
    )
    write_frame(tmp_path / "a.csv", frame.set_axis(["a", "a", "c"], axis=1))
    assert (tmp_path / "a.csv").read_text() == "a,a,c\n0.1,1,\n,,0.25\n"


def test_a_clashing_column_is_kept_under_another_name():
    assert extended_headers(["status", "input_status"], ["status"]) == ["input_input_status", "input_status", "status"]


@pytest.mark.parametrize("name", ["a.tsv", "a.tsv.gz", "a.xlsx"])
def test_an_interrupt_leaves_the_old_file_and_nothing_else(tmp_path, name):
    (tmp_path / name).write_text("old")
    with pytest.raises(KeyboardInterrupt), table_writer(tmp_path / name, ["a"]) as write:
        write([["1"]])
        raise KeyboardInterrupt
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_library_that_fails_while_writing_by_name_leaves_nothing(tmp_path):
    with pytest.raises(RuntimeError), atomic_path(tmp_path / "a.featureXML") as hidden:
        assert hidden.suffix == ".featureXML"
        hidden.write_text("half")
        raise RuntimeError
    assert not list(tmp_path.iterdir())


def run_writer(tmp_path, inside):
    script = (
        "import os, pathlib, resource\nfrom elute.io.output import atomic_text\n"
        f"with atomic_text(pathlib.Path('a.tsv')) as file:\n    {inside}"
    )
    return subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has files without a name")
def test_a_kill_leaves_nothing(tmp_path):
    assert run_writer(tmp_path, "file.write('x' * 99999); file.flush(); os.kill(os.getpid(), 9)").returncode == -9
    assert not list(tmp_path.iterdir())


def test_running_out_of_space_gives_a_message_and_leaves_nothing(tmp_path):
    run = run_writer(tmp_path, "resource.setrlimit(resource.RLIMIT_FSIZE, (999, 999)); file.write('x' * 99999)")
    assert "InputError: cannot write a.tsv" in run.stderr
    assert not list(tmp_path.iterdir())


def test_permissions_follow_the_umask_or_the_old_file_and_links_stay(tmp_path):
    path, link = tmp_path / "a", tmp_path / "link"
    before = os.umask(0o027)
    try:
        with atomic_text(path):
            pass
    finally:
        os.umask(before)
    assert path.stat().st_mode & 0o777 == 0o640
    path.chmod(0o600)
    link.symlink_to(path)
    with atomic_text(link) as file:
        file.write("new")
    assert (path.stat().st_mode & 0o777, path.read_text(), link.is_symlink()) == (0o600, "new", True)


def test_inputs_are_never_overwritten(tmp_path):
    given = tmp_path / "in.tsv"
    given.touch()
    (tmp_path / "link").symlink_to(given)
    for out, inputs in ((given, [None, given]), (tmp_path / "link", [given]), (given, [tmp_path])):
        with pytest.raises(InputError, match="would be overwritten"):
            check_output(out, inputs)
    check_output(tmp_path / "new.tsv", [tmp_path])


def test_places_that_cannot_be_written(tmp_path):
    with pytest.raises(InputError, match="is a folder"):
        check_output(tmp_path)
    with pytest.raises(InputError, match="does not exist"):
        check_output(tmp_path / "absent" / "a.tsv")
