"""The manual's examples work, and its links lead somewhere.

A code block that mentions `examples/` is run. In any other, elute's commands and flags must at least exist.
"""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from elute.adapters.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "examples" / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.MULTILINE | re.DOTALL)


def over(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: str(page.relative_to(ROOT)))


def blocks(page):
    return BLOCK.findall(page.read_text("utf-8"))


def commands(language, code):
    if language not in ("sh", "bash", "shell", "console"):
        return []
    return re.findall(r"^ *(?:\$ )?(elute\b.*)", code.replace("\\\n", " "), re.MULTILINE)


def examples(page):
    """Each as the arguments of a process."""
    for language, code in blocks(page):
        if "examples/" in code:
            yield from (["bash", "-o", "pipefail", "-c", command] for command in commands(language, code))
            if language == "python":
                yield [sys.executable, "-c", code]


def prose(page):
    return BLOCK.sub("", page.read_text("utf-8"))


def anchors(page):
    """As GitHub names them."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    text = re.sub(r"`[^`\n]*`", "", prose(page))
    return [link for link in re.findall(r"\]\(([^)\s]+)\)", text) if ":" not in link]


@over([page for page in PAGES if any(examples(page))])
def test_the_examples_run(page, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    environment = os.environ | {"PATH": path, "XDG_CACHE_HOME": str(tmp_path / "cache")}
    for example in examples(page):
        done = subprocess.run(example, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, f"{example[-1]}\n{done.stderr}"
        for written in re.findall(r"--(?:out|report) (\S+)", example[-1]):
            assert (tmp_path / written).stat().st_size, written


@pytest.mark.parametrize("name", ["README.md", "docs/tutorial.md", "docs/report.md"])
def test_the_first_pages_have_examples(name):
    assert any(examples(ROOT / name))


@over(PAGES)
def test_commands_and_flags_exist(page, capsys):
    for command in (command for block in blocks(page) for command in commands(*block)):
        if named := re.match(r"elute ((?:train )?[a-z][a-z-]*)([^|#]*)", command):
            with pytest.raises(SystemExit, match="0"):
                main([*named[1].split(), "--help"])
            known = re.findall(r"--[a-z-]+", capsys.readouterr().out)
            assert set(re.findall(r"(?<= )--[a-z-]+", named[2])) <= set(known), command


@over(PAGES)
def test_links_resolve(page):
    for link in links(page):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_every_page_can_be_reached_from_the_readme():
    reached = [ROOT / "README.md"]
    for page in reached:
        targets = {(page.parent / link.partition("#")[0]).resolve() for link in links(page)}
        reached += targets.intersection(PAGES).difference(reached)
    assert {page for page in PAGES if page.parent.name == "docs"} <= set(reached)
