"""The plugin in docs/evidence-plugin.md works as written."""

import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs" / "evidence-plugin.md"


def test_the_page_builds_a_plugin_that_changes_the_ranking(tmp_path):
    module, project, use = re.findall(r"```\w+\n(.*?)```", PAGE.read_text(), re.DOTALL)
    ((name, target),) = tomllib.loads(project)["project"]["entry-points"]["elute"].items()
    (tmp_path / f"{target}.py").write_text(module)
    installed = tmp_path / "elute_ccs-0.1.dist-info"
    installed.mkdir()
    (installed / "METADATA").write_text("Name: elute-ccs\nVersion: 0.1\n")
    (installed / "entry_points.txt").write_text(f"[elute]\n{name} = {target}\n")
    checks = "\nprint(table.elute_rank.tolist(), elute.rerank(candidates).table.elute_rank.tolist())"
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    done = subprocess.run([sys.executable, "-c", use + checks], env=environment, capture_output=True, text=True)
    assert done.stdout.endswith("[1, 2] [1, 1]\n"), done.stderr
