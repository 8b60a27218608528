import json
import os
import secrets
import socket
import subprocess
import sys
import time
from pathlib import Path
from urllib.request import ProxyHandler, build_opener
from xml.etree import ElementTree

import pytest
import yaml

from elute.adapters.galaxy.main import main
from elute.adapters.galaxy.method_form import described_method
from elute.adapters.galaxy.tools import TOOLS
from elute.adapters.galaxy.wrappers import SHED
from elute.io.methods import read_method

FORM = {
    "mode": None,
    "column": {"name": "Waters ACQUITY UPLC BEH C18", "length": 100, "diameter": 2.1, "particle_size": 1.7}
    | {"temperature": 40, "flowrate": 0.4},
    **{
        section: {
            "solvents": [{"solvent": solvent, "percent": 60}, {"solvent": solvent, "percent": 40}],
            "additives": [{"additive": "formic", "amount": 0.1, "unit": "percent"}],
            "ph": None,
        }
        for section, solvent in {"eluent_a": "h2o", "eluent_b": "acn"}.items()
    },
    "lines": [{"minutes": 0, "percent_b": 5}, {"minutes": 14, "percent_b": 95}],
}


def _dataset(path, datatype):
    """As Galaxy keeps it, under a name that hides its format."""
    stored = Path(f"dataset_{secrets.token_hex(4)}.dat").resolve()
    stored.write_bytes(Path(path).read_bytes())
    return {"ext": datatype, "source_path": str(stored)}


def _job(command, answers):
    Path("answers.json").write_text(json.dumps(answers))
    return main(["run", command, "answers.json"])


def test_the_shipped_tools_are_current():
    assert main(["write", "tools"]) == 0
    for path in Path("tools").glob("*.xml"):
        assert path.read_text() == (SHED / path.name).read_text(), "run `elute-galaxy write adapters/galaxy/shed`"
    assert Path("tools/.shed.yml").exists() and Path("tools/test-data/structures.tsv").exists()


@pytest.mark.parametrize("tool", TOOLS, ids=lambda tool: tool.command)
def test_no_answer_reaches_the_shell_and_every_option_has_a_field(tool):
    root = ElementTree.parse(SHED / f"{tool.id}.xml").getroot()
    assert (
        root.findtext("command") == f"elute-galaxy run {tool.command} '$filled_form' --jobs \"\\${{GALAXY_SLOTS:-1}}\""
    )
    assert [one.get("name") for one in root.find("configfiles")] == ["filled_form"]
    names = [one.get("name") for one in root.find("inputs").iter() if one.get("name") not in (None, "value")]
    assert len(set(names)) == len(names) and set(names) >= {one.name for one in tool.options}
    assert not {"scheduler", "index_folder", "spectrum_model", root.find("configfiles")[0].get("name")} & set(names)


def test_the_form_describes_the_same_method_as_a_file():
    assert read_method(described_method(FORM)) == read_method(SHED / "test-data/method.yaml")


def test_a_job_writes_what_the_command_line_writes(examples, run):
    files = {"spectra": ("spectra.mgf", "mgf"), "anchors": ("standards.tsv", "tabular")}
    answers = {name: _dataset(examples / file, datatype) for name, (file, datatype) in files.items()} | {
        "candidates": _dataset(examples / "candidates.tsv", "tabular"),
        "lc": {"method_source": "form", "described": FORM},
        "ranking": {"without": [{"value": "score"}, {"value": ""}], "library": {"ext": "data", "source_path": None}},
        "fragmentation": {"collision_energy": "-35 eV", "instrument": None},
        "out_format": "tabular",
        "with_report": False,
    }
    assert _job("rerank", answers) == 0
    flags = [f"--{name}={examples / file}" for name, (file, _) in files.items()]
    flags += [f"--method={SHED}/test-data/method.yaml", "--without=score", "--collision-energy=-35 eV"]
    run("elute", "rerank", examples / "candidates.tsv", *flags, "--out=expected.tsv")
    assert Path("out").read_text() == Path("expected.tsv").read_text()
    assert Path("features.tsv").exists() and not Path("report.html").exists()


def test_planemo_lint_is_clean(host, run):
    assert run(host("planemo", "PLANEMO_VENV"), "lint", "--fail_level", "warn", SHED).count("Linting tool") == len(
        TOOLS
    )


def _configuration(folder, key, upload):
    tools = "".join(f'<tool file="{path}"/>' for path in [upload, *(folder / "tools").glob("elute_*.xml")])
    (folder / "tool_conf.xml").write_text(f"<toolbox>{tools}</toolbox>")
    (folder / "tables.xml").write_text("<tables/>")  # the default tables are downloaded at start-up
    # Galaxy's own jobs need its Python first. elute's programs name their own.
    environment = [{"name": "PATH", "value": f"$PATH:{Path(sys.executable).parent}"}]
    offline = ("conda_auto_init", "conda_auto_install", "involucro_auto_init", "enable_mulled_containers")
    offline += ("enable_tool_shed_check", "enable_celery_tasks", "tool_training_recommendations")
    return dict.fromkeys(offline, False) | {
        "data_dir": str(folder / "data"),
        "managed_config_dir": str(folder / "managed"),
        "tool_config_file": str(folder / "tool_conf.xml"),
        "tool_data_table_config_path": str(folder / "tables.xml"),
        "bootstrap_admin_api_key": key,
        "dependency_resolvers": [],
        "job_config": {
            "runners": {"local": {"load": "galaxy.jobs.runners.local:LocalJobRunner", "workers": 2}},
            "execution": {"default": "local", "environments": {"local": {"runner": "local", "env": environment}}},
        },
    }


def _answers(url):
    try:
        build_opener(ProxyHandler({})).open(f"{url}/api/version", timeout=10).close()
    except OSError:
        return False
    return True


@pytest.fixture(scope="module")
def galaxy(host, tmp_path_factory):
    """A real server on loopback, with the tools: the command that tests one of them there."""
    tester, folder = host("galaxy-tool-test", "GALAXY_VENV"), tmp_path_factory.mktemp("galaxy")
    environment, key = tester.absolute().parents[1], secrets.token_hex(16)
    assert main(["write", str(folder / "tools")]) == 0
    upload = next(environment.glob("lib/python3*/site-packages/galaxy/tools/bundled/data_source/upload.xml"))
    (folder / "galaxy.yml").write_text(yaml.safe_dump({"galaxy": _configuration(folder, key, upload)}))
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    variables = {"GALAXY_CONFIG_FILE": str(folder / "galaxy.yml"), "VIRTUAL_ENV": str(environment)}
    variables["PATH"] = f"{environment / 'bin'}{os.pathsep}{os.environ['PATH']}"
    command = [
        "uvicorn",
        "--factory",
        "galaxy.webapps.galaxy.fast_factory:factory",
        "--host",
        "127.0.0.1",
        "--port",
        port,
    ]
    url, log, deadline = f"http://127.0.0.1:{port}", folder / "galaxy.log", time.monotonic() + 500
    with (
        log.open("w") as file,
        subprocess.Popen(command, cwd=folder, env=os.environ | variables, stdout=file, stderr=file) as server,
    ):
        try:
            while not _answers(url):
                assert server.poll() is None and time.monotonic() < deadline, log.read_text()[-4000:]
                time.sleep(1)
            yield [tester, "-u", url, "-a", key, "--test-data", folder / "tools/test-data"]
        finally:
            server.terminate()


@pytest.mark.parametrize("tool", TOOLS, ids=lambda tool: tool.command)
def test_a_real_galaxy_passes_the_tools_tests(tool, galaxy, run):
    run(*galaxy, "-t", tool.id, "-j", "results.json", GALAXY_TEST_DEFAULT_WAIT="600")  # seconds, or else a day
    tests = ElementTree.parse(SHED / "manual.xml").findall(f"xml[@name='{tool.id}_tests']/tests/test")
    statuses = [test["data"]["status"] for test in json.loads(Path("results.json").read_text())["tests"]]
    assert statuses == ["success"] * len(tests) != []
