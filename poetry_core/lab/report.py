"""A report to hand in: one HTML file that needs nothing else, and its numbers as CSV beside it."""

import csv
import io
import math
import zipfile
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

import jinja2

from poetry_core import __version__, outputs
from poetry_core.corpus.download import Progress
from poetry_core.lab import chart
from poetry_core.modelfile.model import Model
from poetry_core.modelfile.standings import (
    Standing,
    caution,
    describe,
    shared_and_own,
    shown,
    spreads,
    table,
)
from poetry_core.paths import ASSETS
from poetry_core.prosody.checker import check
from poetry_core.prosody.verdict import Verdict
from poetry_core.text import InputError, Text
from poetry_core.training.experiment import in_words
from poetry_core.writing.request import Request
from poetry_core.writing.writer import Written, write

TEMPERATURES = (0.3, 0.7, 1.0, 1.5)
UNAIDED_POEMS, UNAIDED_TEMPERATURE = 100, 0.7
_RHYME_RULES = ("出韵", "重韵")
_FORM = "七绝"

REPORT = outputs.Kind(
    Text("a report", "实验报告"),
    outputs.starts_like(rb'<!doctype html>\s*<meta name="generator" content="Tuiqiao'),
)
NUMBERS = outputs.Kind(
    Text("a report's numbers", "实验报告的数据"),
    outputs.starts_like(rb"\xef\xbb\xbfmodel,yardstick,rank,"),
)


class Unaided(NamedTuple):
    """Shares of the poems that a model writes with the rules off."""

    regulated: float
    tones: float
    rhyme: float
    copied: float  # of their lines


def keeps_rhyme(verdict: Verdict) -> bool:
    """A 七绝 rhymes in the level tone, and the checker calls an oblique rhyme a fault of tone."""
    rhyme_places = verdict.form.ends[1::2]
    return not any(
        fault.rule in _RHYME_RULES or fault.position in rhyme_places for fault in verdict.faults
    )


def unaided(model: Model) -> Unaided:
    request = Request(_FORM, rules="off", temperature=UNAIDED_TEMPERATURE, n=UNAIDED_POEMS, seed=0)
    poems = write(model, request)
    verdicts = [check(written.poem.lines, form=_FORM) for written in poems]
    faults = [{fault.rule for fault in verdict.faults} for verdict in verdicts]
    copied = [line for poem in poems for line in poem.copied]
    return Unaided(
        regulated=sum(not rules for rules in faults) / len(poems),
        tones=sum(rules <= set(_RHYME_RULES) for rules in faults) / len(poems),
        rhyme=sum(map(keeps_rhyme, verdicts)) / len(poems),
        copied=sum(copied) / len(copied),
    )


def _samples(model: Model) -> dict[float, Written]:
    return {
        heat: write(model, Request(_FORM, rules="off", temperature=heat, seed=1))[0]
        for heat in TEMPERATURES
    }


def _cell(value: object) -> object:
    """A spreadsheet would run text that begins like a formula."""
    value = shown(value) if isinstance(value, list) else value
    is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_formula else value


def _prefixed(prefix: str, values: dict[str, Any]) -> dict[str, Any]:
    return {f"{prefix}_{name}": value for name, value in values.items()}


def _as_csv(models: dict[str, Model], rows: list[Standing], kept: dict[str, Unaided]) -> str:
    """A row for each point of each run, with the run's own figures repeated on it."""
    records = []
    for row in rows:
        run = models[row.model].runs[-1]
        about = row._asdict() | {"settings": describe(row.settings), "corpus": run.corpus}
        about |= _prefixed("unaided", kept[row.model]._asdict())
        settings = _prefixed("setting", row.settings)
        records += [about | _prefixed("point", asdict(point)) | settings for point in run.points]
    columns = [*Standing._fields, *(name for record in records for name in record)]
    text = io.StringIO()
    sheet = csv.DictWriter(text, dict.fromkeys(columns))
    sheet.writeheader()
    sheet.writerows({name: _cell(value) for name, value in record.items()} for record in records)
    return text.getvalue()


def csv_beside(out: Path) -> Path:
    return out.with_suffix(".csv") if out.suffix.lower() != ".csv" else out.with_suffix(".data.csv")


def _require_reportable(models: dict[str, Model], language: str) -> None:
    if language not in Text._fields:
        raise InputError("The language must be en or zh.", "语言只能是 en 或 zh。")
    if not models or not all(model.runs for model in models.values()):
        raise InputError("A report needs models that have been trained.", "请选择训练过的模型。")


def _contents(models: dict[str, Model], language: str, progress: Progress) -> tuple[bytes, bytes]:
    """The page and the CSV."""
    runs = {name: model.runs[-1] for name, model in models.items()}
    rows, kept, samples = table(runs), {}, {}
    for done, (name, model) in enumerate(models.items()):
        progress(done / len(models), Text("Writing sample poems", "正在写样例"))
        kept[name], samples[name] = unaided(model), _samples(model)
    shared, own = shared_and_own(rows)
    template = jinja2.Template(
        (ASSETS / "report.html").read_text(encoding="utf-8"), autoescape=True
    )
    page = template.render(
        say=lambda en, zh: getattr(Text(en, zh), language),
        language=language,
        version=__version__,
        runs=runs,
        rows=rows,
        caution=caution(rows),
        corpora={run.measure: run for run in runs.values()},
        spreads=spreads(rows),
        chart=chart.loss_chart({row.model: runs[row.model] for row in rows}),
        size=(chart.WIDTH, chart.HEIGHT),
        unaided=kept,
        unaided_how=(UNAIDED_POEMS, UNAIDED_TEMPERATURE),
        samples=samples,
        shared=shared,
        own=own,
        in_words=lambda settings: getattr(in_words(settings), language),
        perplexity=lambda loss: "–" if loss is None else f"{math.exp(min(loss, 50)):.1f}",
    )
    return page.encode(), _as_csv(models, rows, kept).encode("utf-8-sig")


def write_report(models: dict[str, Model], out: Path, language: str = "en") -> None:
    _require_reportable(models, language)
    outputs.claim(out, REPORT)
    outputs.claim(csv_beside(out), NUMBERS)
    page, numbers = _contents(models, language, lambda *_: None)
    with outputs.writing(out, REPORT) as scratch:
        scratch.write_bytes(page)
    with outputs.writing(csv_beside(out), NUMBERS) as scratch:
        scratch.write_bytes(numbers)


def zipped_report(models: dict[str, Model], language: str, progress: Progress) -> bytes:
    """Both files as one download."""
    _require_reportable(models, language)
    page, numbers = _contents(models, language, progress)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("report.html", page)
        archive.writestr("report.csv", numbers)
    return buffer.getvalue()
