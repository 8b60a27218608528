import copy

import pandas as pd
import pytest
import yaml

from elute import InputError
from elute.io.methods import read_method
from elute.lc.additives import equilibrium_ph
from elute.lc.columns import match_column, mode_of_column

CLEAN = {
    "column": {"name": "BEH C18", "length": 100, "id": 2.1, "particle.size": 1.7, "temperature": 40, "flowrate": 0.4},
    "eluent": {"A": {"h2o": 100, "formic": {"value": 0.1, "unit": "%"}}, "B": {"acn": 100}},
    "gradient": [{"t [min]": 0, "A [%]": 95, "B [%]": 5}, {"t [min]": 10.5, "A [%]": 0, "B [%]": 100}],
}
WITHOUT_GRADIENT = {key: CLEAN[key] for key in ("column", "eluent")}
TOWARDS_WATER = [{"t": 0, "B": 95}, {"t": 10, "B": 50}]


def changed(section, **values):
    method = copy.deepcopy(CLEAN)
    method[section].update(values)
    return method


def test_a_method_in_repo_rt_layout():
    method = read_method(CLEAN)
    assert (method.mode, method.flow_ml_min) == ("RP", 0.4)
    assert method.dead_time_min == pytest.approx(0.55125)
    assert method.eluents[0].additives_mm == {"formic": pytest.approx(26.5)}
    assert [(step.time_min, step.shares) for step in method.gradient] == [(0, (0.95, 0.05)), (10.5, (0, 1))]


def test_a_method_as_people_type_it(tmp_path):
    text = """
Column:
  Name: BEH C18
  Length:\xa010 cm
  Inner diameter: 2,1 mm
  Particle size: 1.7 µm
  Temperature: 40 °C
  Flow: 400 µL/min

Eluents:
  a: {Water: 100%, Formic acid: 0.1 % v/v}
  b: {Acetonitrile: 100}
Gradient:
  Time (s): [0, 630]
  "%B": [5, 100]
"""
    (tmp_path / "m.yaml").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert read_method(tmp_path / "m.yaml") == read_method(CLEAN)


@pytest.mark.parametrize(
    "text",
    [
        "t [min]\tA [%]\tB [%]\n0\t95\t5\n10.5\t0\t100\n",
        "\ufeffTime (min);%A;%B\r\n0;95;5\r\n;;\r\n10,5;0;100\r\n",
        "t [min],B [%]\nmin,%\n0,5\n10.5,100\n",
        "Gradient of the polar method\n\ntime,B\n0,5\n10.5,100\n",
        "Time\tFlow (mL/min)\t%A\t%B\tCurve\nInitial\t0.4\t95\t5\tInitial\n10.5\t0.4\t0\t100\t6\n",
    ],
)
def test_gradient_tables_as_people_save_them(tmp_path, text):
    (tmp_path / "g.csv").write_text(text, encoding="utf-8", newline="")
    assert read_method(WITHOUT_GRADIENT, tmp_path / "g.csv") == read_method(CLEAN)


def test_a_gradients_remarks_are_left_out_aloud_and_its_faults_name_its_own_file(tmp_path):
    path = tmp_path / "g.csv"
    path.write_text("t,B,remark\n0,5,inject\n10.5,100,\n")
    method = read_method(WITHOUT_GRADIENT, path)
    assert method.gradient == read_method(CLEAN).gradient
    assert "'remark' holds text" in method.assumptions[0]
    path.write_text("t,B,flwo\n0,5,0.4\n9,90,0.4\n")
    with pytest.raises(InputError, match=r"g\.csv: .*unknown column 'flwo'"):
        read_method(WITHOUT_GRADIENT, path)


def test_an_empty_method_file_is_refused_even_with_a_gradient(tmp_path):
    (tmp_path / "m.yaml").touch()
    with pytest.raises(InputError, match="describes no column"):
        read_method(tmp_path / "m.yaml", pd.DataFrame(CLEAN["gradient"]))


@pytest.mark.parametrize(
    ("words", "parts"),
    [
        ("0.1% formic acid in water", {"h2o": 100, "formic": "0.1%"}),
        ("Water + 0,1 % (v/v) FA", {"h2o": 100, "formic": "0.1%"}),
        ("H2O/ACN 95:5 (v/v) with 10 mM ammonium acetate, pH 9", {"h2o": 95, "acn": 5, "nh4ac": "10 mM", "pH": 9}),
        ("0.1% aqueous formic acid", {"h2o": 100, "formic": "0.1%"}),
        ("5% acetonitrile, 10 mM NH4HCO2", {"h2o": 95, "acn": 5, "nh4form": "10 mM"}),
        ({"acn": 5}, {"h2o": 95, "acn": 5}),
        ("9:1 water:2-propanol", {"h2o": 90, "iproh": 10}),
        ("5% methanol in water containing 5 µM medronic acid", {"meoh": 5, "h2o": 95, "medronic": "5 uM"}),
    ],
)
def test_eluents_in_words(words, parts):
    read, expected = (read_method(changed("eluent", A=given)) for given in (words, parts))
    assert (read.eluents, read.ph) == (expected.eluents, expected.ph)


@pytest.mark.parametrize(
    "name",
    ["BEH C18 2.1 x 50 mm, 1.7 µm", "BEH C18 (50×2,1mm; 1,7um)", "1.7 μm BEH C18, 5 cm x 2.1 mm"],  # noqa: RUF001
)
def test_sizes_in_a_columns_name_are_used_unless_keys_give_others(name):
    column = read_method({"column": name}).column
    assert (column.length_mm, column.diameter_mm, column.particle_um) == (50, 2.1, 1.7)
    assert match_column(name, ["Waters BEH C18", "Waters BEH C8"]).name == "Waters BEH C18"
    assert read_method({"column": {"name": name, "length": 75}}).column.length_mm == 75


@pytest.mark.parametrize("flow", ["0.4 mL min-1", "400 µL·min⁻¹"])
def test_units_as_papers_print_them(flow):
    method = read_method({"mode": "Reversed-phase", "column": {"flow": flow, "temp": "35 ºC"}})
    assert (method.mode, method.flow_ml_min, method.column.temperature_c) == ("RP", 0.4, 35)


@pytest.mark.parametrize(
    "words", ["water and methanol", "water with formic acid", "water 95:5", "water, 1% EDTA", "water 90% acn 10%"]
)
def test_doubtful_words_are_refused(words):
    with pytest.raises(InputError, match="eluent A is not understood"):
        read_method(changed("eluent", A=words))


@pytest.mark.parametrize(
    ("method", "message"),
    [
        (changed("column", lenght=50), "'lenght'; did you mean 'length'"),
        (CLEAN | {"gradeint": []}, "did you mean 'gradient'"),
        (changed("eluent", A={"h2o": 100, "fromic": "0.1%"}), "did you mean 'formic'"),
        (changed("eluent", A={"h2o": 100, "nh4ac": 10}), "nh4ac in eluent A has no unit"),
        (changed("eluent", A={"h2o": 100, "pH": 27}), "outside 0 to 14"),
        (changed("column", flowrate=400), "400 uL/min"),
        (changed("column", length=[1]), "one value"),
        (changed("column", hsm=[1, 2]), "six numbers"),
        (CLEAN | {"gradient": [{"t": 0, "B": 0.05}, {"t": 9, "B": 1}]}, "not fractions"),
        (CLEAN | {"gradient": [{"t": 0, "B": 5}, {"t": 600, "B": 95}]}, "may be seconds"),
        (CLEAN | {"gradient": [{"t": 5, "B": 5}, {"t": 1, "B": 95}]}, "back in time"),
        (CLEAN | {"gradient": [{"t": 0, "A": 95, "B": 50}]}, "add up to 100"),
        (CLEAN | {"gradient": [{"t": 0, "C": 5}, {"t": 9, "C": 95}]}, "eluent C"),
        (CLEAN | {"gradient": {"t": [0, 5], "B": [5]}}, "equal length"),
        (CLEAN | {"gradient": TOWARDS_WATER}, "swapped"),
        ({"id": "7"}, "no column, eluent or gradient"),
    ],
)
def test_faults_are_named(method, message):
    with pytest.raises(InputError, match=message):
        read_method(method)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("column:\n  length: 50\n  length: 100\n", "'length' stands twice, the second time on line 3"),
        ("column: " + "[" * 5000, "nest"),
        ("a: &a [x]\nb: [" + "*a, " * 100 + "]", "aliases"),
        ("# " + "x" * 60_000, "at most 50,000 bytes"),
        ("column:\n\tname: C18", "not valid YAML on line 2"),
        ("gradient:\n- {t: 0, B: 5}\n- {t: 1,5, B: 50}", "'5' on line 3 has no value; inside braces, write decimal"),
        ("gradient:\n- {t:0, B:5}", "space after the colon"),
        ("column:\n  name:BEH C18", "space after the colon"),
        ("column:\n  flow: 1,000 uL/min", "decimal or thousands"),
        ("- 1\n- 2", "key: value"),
    ],
    ids=lambda text: text[:12],
)
def test_bad_files_are_refused(tmp_path, text, message):
    (tmp_path / "m.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        read_method(tmp_path / "m.yaml")


def test_two_gradients_are_refused(tmp_path):
    (tmp_path / "m.yaml").write_text(yaml.safe_dump(CLEAN))
    with pytest.raises(InputError, match="leave one out"):
        read_method(tmp_path / "m.yaml", pd.DataFrame(CLEAN["gradient"]))


def test_all_that_is_missing_is_assumed_aloud():
    said = " ".join(read_method({"column": "BEH C18"}).assumptions)
    for part in (
        "length",
        "diameter",
        "particle size",
        "temperature",
        "eluent A",
        "flow",
        "pH",
        "dead time",
        "gradient",
    ):
        assert part in said


def test_unlisted_additives():
    listed = read_method(changed("eluent", A={"h2o": 100, "heptafluorobutyric acid": "0.01%"}))
    assert listed.ph == pytest.approx(3.1, abs=0.05)
    unlisted = read_method(changed("eluent", A={"h2o": 100, "EDTA": "5 uM", "pH": 5}))
    assert unlisted.ph == 5
    assert any("EDTA" in note for note in unlisted.assumptions)


def test_only_a_plausible_dead_time_is_believed():
    assert read_method(changed("column", t0=0.7)).dead_time_min == 0.7
    assert read_method(changed("column", t0=0.04)).dead_time_min == pytest.approx(0.55125)


@pytest.mark.parametrize(
    ("additives_mm", "ph"),
    [
        ({}, 7),
        ({"formic": 26.5}, 2.68),
        ({"nh4ac": 10}, 7),
        ({"nh4oh": 10}, 10.62),
        ({"acetic": 50, "nh4ac": 50}, 4.76),
    ],
)
def test_ph_agrees_with_the_textbook(additives_mm, ph):
    assert equilibrium_ph(additives_mm) == pytest.approx(ph, abs=0.02)


@pytest.mark.parametrize(
    "column", [{"name": "ZIC-pHILIC"}, {"name": "BEH Amide"}, {"usp.code": "L122"}, {"name": "Ours"}]
)
def test_hilic_is_recognised(column):
    assert read_method(CLEAN | {"column": column, "gradient": TOWARDS_WATER}).mode == "HILIC"


def test_reversed_phase_is_never_assumed_silently():
    assert mode_of_column("Ascentis RP-Amide") == "RP"
    assert read_method({"column": "Luna NH2"}).mode == "HILIC"
    assert any("RP is assumed" in note for note in read_method({"column": "Ours"}).assumptions)


KNOWN = [
    "Waters ACQUITY UPLC BEH C18",
    "Waters ACQUITY UPLC BEH C8",
    "Phenomenex Kinetex C18",
    "Phenomenex Kinetex EVO C18",
]


@pytest.mark.parametrize(
    ("loose", "known"), [("BEH C18", 0), ("acquity beh c-8", 1), ("Kinetex C18 (100 x 2.1 mm, 1.7 µm)", 2), ("EVO", 3)]
)
def test_loose_column_names(loose, known):
    match = match_column(loose, KNOWN)
    assert match.name == KNOWN[known]
    assert KNOWN[known] in match.note


def test_an_unknown_column_gets_the_nearest_names_and_a_fallback():
    match = match_column("Kinetx C18", KNOWN)
    assert match.name == ""
    assert "a typical one is assumed. The nearest are: Phenomenex Kinetex C18" in match.note
    assert match_column("C18", KNOWN).name == ""


def test_every_repo_rt_method_is_read_in_its_own_mode(data):
    folders = sorted(path.parent for path in data.glob("report/processed_data/*/*.yaml"))
    assert len(folders) > 300
    for folder in folders:
        method = read_method(folder / f"{folder.name}_metadata.yaml", folder / f"{folder.name}_gradient.tsv")
        kind = pd.read_csv(folder / f"{folder.name}_info.tsv", sep="\t")["method.type"][0]
        assert kind not in ("RP", "HILIC") or method.mode == kind, folder.name


def test_repo_rt_tables_give_the_method_of_their_yaml(data):
    for path in sorted(data.glob("report/processed_data/*/*.yaml"))[::10]:
        assert read_method(path.with_suffix(".tsv")) == read_method(path), path.name


@pytest.mark.parametrize("written", ["12:30", "750 s", "12.5"])
def test_a_gradients_times_in_any_spelling(tmp_path, written):
    (tmp_path / "method.yaml").write_text(f"gradient:\n- {{t: 0, B: 5}}\n- {{t: {written}, B: 95}}\n")
    assert read_method(tmp_path / "method.yaml").gradient[-1].time_min == pytest.approx(12.5)
