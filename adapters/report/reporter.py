"""Writes a run's content, the styles and the scripts into one file."""

import base64
import hashlib
from pathlib import Path
from string import Template

from elute.adapters.report.batches import batches_content
from elute.adapters.report.content import Content, as_json
from elute.adapters.report.ranking import ranking_content
from elute.adapters.report.retention import calibration_content, plan_content
from elute.batches.results import BatchEffects
from elute.commands.calibrate import CalibrationFit
from elute.commands.plan import Plan
from elute.io.output import atomic_text
from elute.ranking.result import Ranking
from elute.records.runs import Run

_PAGE = Path(__file__).with_name("page")


class HtmlReporter:
    def write(self, run: Run, path: Path) -> None:
        content = _content(run)
        about = {"command": run.command, "settings": run.settings, "notes": run.notes, "versions": run.versions}
        style = _text(_PAGE / "style.css")
        script = "\n".join(['"use strict";', *map(_text, sorted(_PAGE.glob("*.js")))])
        opening, closing = (
            Template(part).substitute(
                command=run.command,
                style=style,
                style_hash=_hash(style),
                script=script,
                script_hash=_hash(script),
                overview=as_json(about | content.overview),
            )
            for part in _text(_PAGE / "frame.html").split("$blocks\n")
        )
        with atomic_text(path) as file:
            file.write(opening)
            file.writelines(f'<script type="text/plain" class="block">{block}</script>\n' for block in content.blocks)
            file.write(closing)


def _content(run: Run) -> Content:
    match run.result:
        case Ranking():
            return ranking_content(run.result, run.options)
        case CalibrationFit():
            return calibration_content(run.result)
        case Plan():
            return plan_content(run.result)
        case BatchEffects():
            return batches_content(run.result)
    raise TypeError(f"there is no report for a {type(run.result).__name__}")


def _text(path: Path) -> str:
    return path.read_text("utf-8")


def _hash(text: str) -> str:
    """By this the page's Content Security Policy admits its own style and script, and nothing else."""
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
