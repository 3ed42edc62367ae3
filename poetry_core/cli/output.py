"""Printing for the terminal."""

import json
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from typing import Any

from poetry_core.corpus import report
from poetry_core.corpus.download import Progress
from poetry_core.corpus.reader import Corpus
from poetry_core.text import InputError, Text

_LISTED = 20


def show(options: Namespace, record: object, text: object) -> None:
    print(json.dumps(record, ensure_ascii=False) if options.json else text)


def tell(message: object) -> None:
    print("".join(c if c.isprintable() else " " for c in str(message)), file=sys.stderr)


def given(options: Namespace, settings: type) -> dict[str, Any]:
    """The flags that were given and that `settings`, a dataclass, has a field for."""
    values = {field.name: getattr(options, field.name, None) for field in fields(settings)}
    return {name: value for name, value in values.items() if value is not None}


def require_writable(path: Path) -> None:
    """Checked before long work, not after it."""
    if path.is_dir():
        raise InputError(f"{path} is a folder; give a file name.", "")
    path.parent.mkdir(parents=True, exist_ok=True)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    bar = None

    def update(share: float, what: Text) -> None:
        nonlocal bar
        from tqdm import tqdm

        bar = (
            tqdm(
                total=100,
                bar_format="{percentage:3.0f}%|{bar:20}| {desc}",
                mininterval=0.2 if sys.stderr.isatty() else 5,
            )
            if bar is None
            else bar
        )
        bar.set_description_str(what.en, refresh=False)
        bar.update(100 * share - bar.n)

    try:
        yield update
        if bar is not None:
            bar.update(100 - bar.n)
    finally:
        if bar is not None:
            bar.close()


def tell_left_out(corpus: Corpus) -> None:
    for left in report.in_order(corpus)[:_LISTED]:
        place = f", line {left.place}" if left.place else ""
        tell(f"  {left.source}{place}: {left.reason.en}  {left.excerpt}")
    if len(corpus.left_out) > _LISTED:
        tell(f"  and {len(corpus.left_out) - _LISTED:,} more")


def tell_report(corpus: Corpus) -> None:
    for label, value in report.facts(corpus):
        tell(f"{label.en}: {value.en}")
    tell_left_out(corpus)
