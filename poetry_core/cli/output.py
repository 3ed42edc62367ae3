"""Printing for the terminal."""

import io
import json
import os
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from typing import Any, TextIO

from poetry_core.corpus import report
from poetry_core.corpus.download import Progress
from poetry_core.corpus.reader import Corpus
from poetry_core.text import Text

_LISTED = 20


def show(options: Namespace, record: object, text: object) -> None:
    print(json.dumps(record, ensure_ascii=False) if options.json else text)


class _Reports(io.TextIOBase):
    """Standard error, which may be a pipe that has closed. That is no reason to lose a long run."""

    def write(self, text: str) -> int:
        try:
            sys.stderr.write(text)
            sys.stderr.flush()
        except BrokenPipeError:
            silence(sys.stderr)
        return len(text)


def silence(stream: TextIO) -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def tell(message: object) -> None:
    print("".join(c if c.isprintable() else " " for c in str(message)), file=_Reports())


def given(options: Namespace, settings: type) -> dict[str, Any]:
    """The flags that were given and that `settings`, a dataclass, has a field for."""
    values = {field.name: getattr(options, field.name, None) for field in fields(settings)}
    return {
        name: tuple(value) if isinstance(value, list) else value
        for name, value in values.items()
        if value is not None and value is not False
    }


@contextmanager
def progress_bar() -> Iterator[Progress]:
    bar = None

    def update(share: float, what: Text) -> None:
        nonlocal bar
        from tqdm import tqdm

        bar = (
            tqdm(
                total=100,
                file=_Reports(),
                ascii=False,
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
