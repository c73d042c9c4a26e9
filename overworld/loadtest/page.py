"""The page of a report: one HTML file that loads nothing else."""

import os
import platform
import time
from collections.abc import Iterable
from html import escape
from importlib import resources
from pathlib import Path

from overworld.failure import FAILED, Failure
from overworld.loadtest.wording import Table


def check_destination(report: Path) -> None:
    if report.is_dir() or not os.access(report.parent, os.W_OK):
        raise Failure(f"cannot write the report to {report}: it needs a writable folder and a name")
    if report.is_file() and report.suffix.lower() not in (".html", ".htm"):
        raise Failure(f"{report} exists and is not an HTML file, so the report will not replace it")


def write_report(report: Path, html: str) -> None:
    try:
        report.write_text(html, encoding="utf-8", errors="replace")
    except OSError as error:
        raise Failure(f"cannot write the report to {report}: {error.strerror}", FAILED) from None


def _table(table: Table) -> str:
    head = "".join(f"<th>{escape(column)}</th>" for column in table.columns)
    rows = [head, *("".join(f"<td>{escape(cell)}</td>" for cell in row) for row in table.rows)]
    body = "".join(f"<tr>{row}</tr>" for row in rows if row)
    kind = "numbers" if table.has_numbers else "words"
    return f'<section><h2>{escape(table.title)}</h2><table class="{kind}">{body}</table></section>'


def page(
    title: str,
    kind: str,
    *,
    is_good: bool,
    faults: Iterable[str],
    notes: Iterable[str],
    tables: Iterable[Table],
    plots: str,
    footnote: str,
) -> str:
    """`plots` is HTML, and all else is text."""
    listed = "".join(f"<li>{escape(fault)}</li>" for fault in faults)
    machine = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores"
    context = (
        f"{time.strftime('%Y-%m-%d %H:%M %Z')} · Python {platform.python_version()} · {machine}"
    )
    style = resources.files(__package__).joinpath("report.css").read_text(encoding="utf-8")
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{escape(title)}</title>
<style>{style}</style>
<header class="{"held" if is_good else "failed"}">
<h1>{escape(title)}</h1>
{f"<ul>{listed}</ul>" if listed else ""}{"".join(f"<p>{escape(note)}</p>" for note in notes)}
<p class="dim">Overworld {kind} · {escape(context)}</p>
</header>
<div class="cards">{"".join(map(_table, tables))}</div>
<div class="cards">{plots}</div>
<p class="dim">{escape(footnote)}</p>
</html>
"""
