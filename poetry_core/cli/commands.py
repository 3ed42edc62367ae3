"""One function a command. Heavy imports are inside them, so that --help and `check` start at once."""

import math
import shutil
import sys
from argparse import Namespace
from pathlib import Path

import poetry_core
from poetry_core.cli.output import (
    given,
    progress_bar,
    require_writable,
    show,
    tell,
    tell_left_out,
    tell_report,
)
from poetry_core.corpus import download, report
from poetry_core.corpus.poem import FORMS, Poem
from poetry_core.corpus.reader import Corpus, read, read_documents
from poetry_core.corpus.script import traditional, typed
from poetry_core.corpus.store import as_json, export_poems
from poetry_core.paths import replacing
from poetry_core.prosody.checker import check_poem
from poetry_core.prosody.tunes import tunes
from poetry_core.text import Text, require_range
from poetry_core.workspace.workspace import OWN, Workspace, open_model, shipped_models, space_of
from poetry_core.writing.request import Request
from poetry_core.writing.rulebook import compile_request


def _read(options: Namespace, files: list[str], keep_all: bool) -> Corpus:
    how = {"layout": options.layout, "field": options.field, "keep_all": keep_all}
    if files == ["-"]:
        return read_documents([("standard input", sys.stdin.buffer.read())], **how)
    return read(*files, **how)


def _every_poem(options: Namespace) -> list[Poem]:
    corpus = _read(options, [options.file], keep_all=True)
    tell_left_out(corpus)
    return corpus.poems


def serve(options: Namespace) -> None:
    from poetry_core.ui.server import launch

    if options.port is not None:
        require_range(Text("The port", "端口"), options.port, 1, 65_535)
    launch(options.host, options.port, open_browser=options.open, shared=options.shared)


def write(options: Namespace) -> None:
    request = given(options, Request)
    compile_request(Request(**request))  # refuse a bad request before torch loads
    for poem in poetry_core.write(open_model(options.model), **request):
        show(options, poem.as_dict(), poem)
        for line in (line for line, copied in zip(poem.lines, poem.copied, strict=True) if copied):
            tell(f"{line} is among the training poems.")
        for note in poem.notes:
            tell(note)


def revise(options: Namespace) -> None:
    from poetry_core.writing.revision import Draft, choices

    verdict = poetry_core.check(options.poem)
    require_range(Text("The line", "句"), options.line, 1, len(verdict.lines))
    require_range(Text("The column", "字"), options.column, 1, len(verdict.lines[options.line - 1]))
    position = sum(map(len, verdict.lines[: options.line - 1])) + options.column - 1
    found = choices(open_model(options.model), Draft(verdict.lines, verdict.form.name), position)
    for choice in found.others:
        show(options, choice._asdict(), f"{choice.character}\t{choice.share:.1%}")


def score(options: Namespace) -> None:
    poems = _every_poem(options)
    scores = open_model(options.model).score([poem.lines for poem in poems])
    for poem, logprobs in zip(poems, scores, strict=True):
        known = [value for value in logprobs if value is not None]
        perplexity = math.exp(min(-sum(known) / len(known), 700)) if known else None
        record = {"lines": poem.lines, "logprobs": logprobs, "perplexity": perplexity}
        show(options, record, f"{perplexity or math.nan:.1f}\t{poem}")


def check(options: Namespace) -> None:
    for poem in _every_poem(options):
        verdict = check_poem(poem, options.form, options.book)
        rows = [
            f"{poem}",
            " ".join(["✓" if verdict.regulated else "✗", verdict.form.name, *verdict.rhymes]),
        ]
        for finding in verdict.faults + verdict.remarks:
            place = (
                ""
                if finding.position is None
                else "{}:{} ".format(*(n + 1 for n in verdict.form.locate(finding.position)))
            )
            rows.append(f"  {place}{finding.message.en}")
        show(options, verdict.as_dict(), "\n".join(rows))


def forms(options: Namespace) -> None:
    for name, shape in (FORMS | {name: tune.shape for name, tune in tunes().items()}).items():
        show(options, {"form": name, "shape": shape}, f"{name}\t{' '.join(map(str, shape))}")


def corpus_read(options: Namespace) -> None:
    corpus = _read(options, options.files, keep_all=False)
    tell_report(corpus)
    for advice in report.advice(corpus):
        tell(advice)
    for poem in corpus.poems:
        shown = (
            poem._replace(lines=tuple(map(traditional, poem.lines)))
            if options.traditional
            else poem
        )
        print(as_json(shown) if options.json else shown)


def corpus_get(options: Namespace) -> None:
    if options.out:
        require_writable(options.out)
    with progress_bar() as progress:
        poems = download.get(options.name, progress)
    if options.out:
        export_poems(poems, options.out)
    record = {"corpus": options.name, "poems": len(poems)}
    show(
        options,
        record,
        f"{len(poems):,} poems. Train on them with: tuiqiao train {options.name} --out FILE",
    )


def similar(options: Namespace) -> None:
    for near in space_of(open_model(options.model)).neighbours(typed(options.token), options.k):
        show(options, near._asdict(), f"{near.token}\t{near.cosine:.3f}")


def vectors(options: Namespace) -> None:
    require_writable(options.out)
    space = space_of(open_model(options.model), options.raw)
    with replacing(options.out) as scratch:
        scratch.write_bytes(
            space.as_projector() if options.projector else space.as_word2vec().encode()
        )


def compare(options: Namespace) -> None:
    from poetry_core.models.history import standings

    runs = {name: model.runs[-1] for name in options.models if (model := open_model(name)).runs}
    groups = standings(runs)
    if len(groups) > 1:
        tell(
            "Only runs with the same yardstick (held-out poems and vocabulary) are ranked together."
        )
    for group in groups:
        for rank, (name, run) in enumerate(group, 1):
            arch, seconds = run.recipe.get("arch"), run.points[-1].seconds if run.points else 0
            record = {
                "model": name,
                "yardstick": run.yardstick,
                "rank": rank,
                "arch": arch,
                "seconds": seconds,
                "perplexity": run.perplexity,
            }
            show(
                options,
                record,
                f"{run.yardstick}  {rank}. {run.perplexity:7.1f}  {seconds:6.0f} s  {arch}  {name}",
            )


def models(options: Namespace) -> None:
    workspace = Workspace.owner()
    if options.add:
        workspace.add_model(options.add)
    if options.rename:
        workspace.rename_model(OWN + options.rename[0], options.rename[1])
    if options.export:
        require_writable(out := Path(options.export[1]))
        with replacing(out) as scratch:
            shutil.copyfile(workspace.model_path(options.export[0]), scratch)
    if options.delete:
        workspace.own_model_path(OWN + options.delete).unlink()
    for name, path in (*shipped_models().items(), *workspace.models.files().items()):
        show(options, {"model": name, "file": str(path)}, f"{name}\t{path}")
