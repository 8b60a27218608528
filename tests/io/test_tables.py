import gzip
import tracemalloc
from datetime import time, timedelta

import numpy as np
import openpyxl
import pandas as pd
import pytest
from rdkit import Chem

from elute.chem.structures import Structures
from elute.errors import InputError
from elute.io.tables import Table, read_chunks, read_table
from elute.notes import listening

CLEAN = 'id,name,smiles,rt\n007,"2,6-xylidine",Cc1cccc(C)c1N,1.5\n589266962313865030,NA,CCO,12.25\n'
SEMICOLONS = "id;name;smiles;rt\n007;2,6-xylidine;Cc1cccc(C)c1N;1,5\n589266962313865030;NA;CCO;12,25\n"
SAVED_AS = {
    "clean": CLEAN,
    "semicolons and decimal commas": SEMICOLONS,
    "tabs": SEMICOLONS.replace(";", "\t"),
    "byte-order mark": "\ufeff" + CLEAN,
    "windows": CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "empty rows": "\n" + CLEAN.replace("\n", "\n\n,,,\n"),
    "title": "Standards, March\n\n" + CLEAN,
    "title that is a role": "Compound,,,\nName,Ada,,\n" + CLEAN,
    "excel hint": "sep=;\n" + SEMICOLONS,
    "trailing separators": CLEAN.replace("\n", ",,\n"),
    "no last line end": CLEAN.strip(),
    "header again": CLEAN.replace("1.5\n", "1.5\nid,name,smiles,rt\n"),
    "spellings": CLEAN.replace("id,name,smiles,rt", "ID, Compound Name ,Canonical_SMILES,Retention time [min]"),
    "row of units": CLEAN.replace("rt\n", "rt\n,,,s\n").replace("1.5", "90").replace("12.25", "735"),
}


def written(tmp_path, text, name="table.csv"):
    path = tmp_path / name
    path.write_bytes(gzip.compress(text.encode()) if name.endswith(".gz") else text.encode())
    return path


def assert_clean(table):
    assert table.texts("id") == ["007", "589266962313865030"]
    assert table.texts("name") == ["2,6-xylidine", "NA"]
    assert table.structures() == ["Cc1cccc(C)c1N", "CCO"]
    assert table.minutes().values.tolist() == [1.5, 12.25]


@pytest.mark.parametrize("name", ["table.csv", "table.txt.gz"])
@pytest.mark.parametrize("way", SAVED_AS)
def test_everyday_files_give_the_clean_result(tmp_path, way, name):
    assert_clean(read_table(written(tmp_path, SAVED_AS[way], name)))


def test_workbook_with_a_cover_a_title_and_two_sheets(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes on this file"])
    for title, row in (
        ("a", [7, "2,6-xylidine", "Cc1cccc(C)c1N", 1.5]),
        ("b", ["589266962313865030", "NA", "CCO", 12.25]),
    ):
        sheet = book.create_sheet(title)
        for cells in (["Standards"], [], ["id", "name", "smiles", "rt"], row):
            sheet.append(cells)
    book["a"]["A4"].number_format = "000"
    book.save(tmp_path / "book.xlsx")
    with listening() as said:
        assert_clean(read_table(tmp_path / "book.xlsx"))
    assert "but not 'Sheet'" in said[0]


def test_a_percentage_cell_is_read_as_it_is_shown(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["time", "B"])
    book.active.append([0, 0.07])
    book.active["B2"].number_format = "0%"
    book.save(tmp_path / "gradient.xlsx")
    assert read_table(tmp_path / "gradient.xlsx").columns == [["0"], ["7%"]]


def test_sdf_keeps_structures_titles_fields_and_bad_records(tmp_path):
    smiles = ["c1cc[nH]c1C(=O)[O-]", "C[N+](C)(C)CCO", "O=[N+]([O-])c1ccccc1.Cl"]
    blocks = [Chem.MolToMolBlock(Chem.AddHs(Chem.MolFromSmiles(text))) for text in smiles]
    text = f"one{blocks[0]}$$$$\n{blocks[1]}> <RT>\n2,5\n\n$$$$\n{blocks[2]}$$$$\nbroken\n\n\nM  END\n$$$$\n"
    table = read_table(written(tmp_path, text.replace("\n", "\r\n"), "library.sdf.gz"))
    assert Structures.parse(table.structures()).keys == [*Structures.parse(smiles).keys, b""]
    assert table.texts("name") == ["one", "", "", "broken"]
    assert table.minutes().values[1] == 2.5


@pytest.mark.parametrize(
    "text",
    [
        "CCO ethyl alcohol\nc1ccccc1\n",
        "# mine\nCCO\tethyl alcohol\n\nc1ccccc1\t\n",
        "CCO,ethyl alcohol\nc1ccccc1,\n",
        "SMILES Name\nCCO ethyl alcohol\nc1ccccc1\n",
    ],
)
def test_smiles_lists(tmp_path, text):
    table = read_table(written(tmp_path, text, "list.smi"))
    assert (table.structures(), table.texts("name")) == (["CCO", "c1ccccc1"], ["ethyl alcohol", ""])


@pytest.mark.parametrize("header", ["", "InChI\n"])
def test_the_commas_of_a_lone_inchi_are_not_separators(tmp_path, header):
    inchi = "InChI=1S/C2H6O/c1-2-3/h3H,2H2,1H3"
    assert read_table(written(tmp_path, f"{header}{inchi}\n{inchi}\n")).structures() == [inchi] * 2


def test_stray_quotes_swallow_no_rows_and_a_quoted_cell_may_span_lines(tmp_path):
    text = 'name\tsmiles\n"open\tC\n5" long\tCC\n"a" b\tCCC\n"x\tCO\ny"\tCN\n"two\nlines"\tCCCC\n'
    table = read_table(written(tmp_path, text))
    assert table.texts("name") == ['"open', '5" long', '"a" b', '"x', 'y"', "two\nlines"]


def test_a_table_without_known_headers_finds_them_below_a_title(tmp_path):
    table = read_table(written(tmp_path, "Gradient;method 3\nt;A;B\n0;95;5\n10,5;0;100\n"))
    assert table.headers == ["t", "A", "B"]
    assert table.numbers("t").values.tolist() == [0, 10.5]


def test_inchi_stands_in_for_a_missing_smiles(tmp_path):
    table = read_table(written(tmp_path, "smiles,inchi\nN/A,InChI=1S/CH4/h1H4\nNO,x\nnull,null\n"))
    assert table.structures() == ["InChI=1S/CH4/h1H4", "NO", ""]


def test_the_user_names_columns(tmp_path):
    path = written(tmp_path, "smiles,parent\nC,CC\n")
    assert read_table(path, {"smiles": "Parent"}).structures() == ["CC"]
    with pytest.raises(InputError, match="did you mean 'parent'"):
        read_table(path, {"smiles": "parnet"})


def test_the_choice_among_fitting_columns_is_said(tmp_path):
    with listening() as said:
        assert read_table(written(tmp_path, "isomeric smiles,smiles\nC,CC\n")).structures() == ["CC"]
    assert "--column smiles=HEADER" in said[0]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", b"\n\n", "is empty"),
        ("a.csv", b"name,mass\nx,1\n", "no smiles or inchi column.*--column smiles=HEADER"),
        ("a.csv", b"name,smiles\n2,6-xylidine,CC\n", "row 1 .* more cells than the 2 headers"),
        ("a.csv", "name,smiles\ncaf\xe9,C\n".encode("cp1252"), "not UTF-8"),
        ("a.csv", "smiles\nC\n".encode("utf-16"), "not UTF-8"),
        ("a.csv.gz", gzip.compress(b"smiles\nC\n")[:-6], "damaged"),
        ("a.xlsx", b"smiles\nC\n", "not a readable .xlsx"),
        ("a.xls", b"", "save it as .xlsx"),
    ],
)
def test_a_bad_file_gets_its_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read_table(tmp_path / name).structures()


def test_a_missing_file_gets_a_message(tmp_path):
    with pytest.raises(InputError, match="No such file"):
        read_table(tmp_path / "absent.tsv")


def test_chunks_hold_every_row_and_memory_does_not_grow(tmp_path):
    def peak_bytes(rows):
        path = written(tmp_path, "id\tsmiles\n" + "".join(f"{row}\t{'C' * 60}\n" for row in range(rows)))
        tracemalloc.start()
        assert sum(map(len, read_chunks(path, rows=500))) == rows
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak

    assert peak_bytes(60_000) < 1.5 * peak_bytes(12_000)


def test_a_header_alone_gives_one_empty_chunk(tmp_path):
    assert [(chunk.headers, len(chunk)) for chunk in read_chunks(written(tmp_path, "id,smiles\n"))] == [
        (["id", "smiles"], 0)
    ]


def test_frames_become_text_and_come_back():
    table = Table.from_frame(pd.DataFrame({"id": [589266962313865030, 7], "rt": [1.5, np.nan], "smiles": ["C", None]}))
    assert table.frame().to_numpy().tolist() == [["589266962313865030", "1.5", "C"], ["7", "", ""]]


@pytest.mark.parametrize(
    ("name", "rows", "unit", "first_min"),
    [
        ("Eawag_rt_inchi.csv", 355, None, 14.7),
        ("example_lib_mini_rt.tsv", 395, None, 0.194167),
        ("suspects-neg.csv", 32, "s", 6.28),
        ("suspects-pos.csv", 73, "s", 5.93),
    ],
)
def test_real_standards(data, name, rows, unit, first_min):
    table = read_table(data / "formats/standards" / name)
    assert sum(map(bool, table.structures())) == rows
    assert table.minutes(unit=unit).values[0] == pytest.approx(first_min, abs=1e-5)
    if unit:
        with pytest.raises(InputError, match="may be seconds"):
            table.minutes()


def test_real_workbook_spans_sheets(data):
    path = data / "formats/standards/Plasma_positive.xlsx"
    assert len(read_table(path)) == sum(map(len, pd.read_excel(path, sheet_name=None).values()))


def timed_workbook(tmp_path, value, shown):
    book = openpyxl.Workbook()
    book.active.append(["smiles", "rt"])
    book.active.append(["CCO", value])
    book.active["B2"].number_format = shown
    book.save(tmp_path / "times.xlsx")
    return read_table(tmp_path / "times.xlsx")


@pytest.mark.parametrize(
    ("value", "shown"),
    [(time(11, 3), "h:mm"), (time(0, 11, 3), "mm:ss"), (timedelta(minutes=11, seconds=3), "[h]:mm:ss")],
)
def test_a_workbooks_clock_times_are_read_as_they_are_shown(tmp_path, value, shown):
    assert timed_workbook(tmp_path, value, shown).minutes().values == pytest.approx([11.05])


def test_minutes_that_a_spreadsheet_took_for_hours_are_refused(tmp_path):
    with pytest.raises(InputError, match=r"25:30:00 .* hours and minutes"):
        timed_workbook(tmp_path, timedelta(hours=25, minutes=30), "[h]:mm:ss").minutes(unit="s")
