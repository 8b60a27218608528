"""Registers the HTML report."""

from typing import TYPE_CHECKING

from elute.hooks import Provider, Setup, hookimpl

if TYPE_CHECKING:
    from elute.interfaces import Reporter


def _load(_: Setup) -> Reporter:
    from elute.adapters.report.reporter import HtmlReporter

    return HtmlReporter()


@hookimpl
def elute_reporters() -> list[Provider[Reporter]]:
    return [Provider("html", "one page that opens offline", _load)]
