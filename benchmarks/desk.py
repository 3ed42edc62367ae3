"""The speed and quality of precedents, whole words, parallel words and anthology exports. Times are
CPU seconds. It downloads the three corpora.

python benchmarks/desk.py chinese-poetry-2.0.1.tgz [--model FILE] [--only PART]
"""

import json
import re
import tempfile
import time
import tracemalloc
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from random import Random
from statistics import mean, median

import poetry_core
from benchmarks.material import member, parser
from poetry_core.corpus import download
from poetry_core.poem.record import Poem
from poetry_core.poem.script import HAN, simplified
from poetry_core.precedents.search import built_in_corpora, search
from poetry_core.printing.export import export
from poetry_core.printing.pieces import Piece
from poetry_core.writing import rewording
from poetry_core.writing.parallels import parallels
from poetry_core.writing.revision import Draft
from poetry_core.writing.spans import Opening, line_span
from scripts.splits import is_test

PHRASES = ("西风", "明月", "不", "春江花月夜", "床前明月光，疑是地上霜")
REWORDED = 24  # poems
EXPORTED = 1000


def timed(work: Callable[[], object]) -> tuple[float, object]:
    start = time.process_time()
    result = work()
    return time.process_time() - start, result


def precedents() -> None:
    corpora = built_in_corpora()
    print(f"First search: {timed(partial(search, '秋', corpora))[0]:.2f} s")
    for phrase in PHRASES:
        seconds = median(timed(partial(search, phrase, corpora))[0] for _ in range(5))
        tracemalloc.start()
        total = search(phrase, corpora).total
        peak = tracemalloc.get_traced_memory()[1] / 2**20
        tracemalloc.stop()
        print(f"{phrase}: {total:,} lines, {seconds:.3f} s, {peak:.0f} MB while it runs")


def whole_words(model_file: str | None) -> None:
    """On regulated Tang poems that no shipped model has read."""
    model, random = poetry_core.load(model_file), Random(0)
    poems = [p for p in download.get("tang") if is_test(p) and p.form in ("七绝", "七律")]
    drafts = [draft for draft in map(Draft, poems) if draft.verdict().regulated]
    rewording.replacements(model, drafts[0], range(2))
    results = defaultdict(list)
    for draft in random.sample(drafts, REWORDED):
        number = random.randrange(len(draft.lines))
        line = line_span(draft, number)
        spans = {"Two characters": line[2:4], "Three": line[-3:], "A line": line}
        jobs = {
            name: (span, partial(rewording.replacements, model, draft, span))
            for name, span in spans.items()
        }
        jobs["Rhyme words"] = line[-2:], partial(rewording.rhyme_words, model, draft, number)
        for name, (span, job) in jobs.items():
            seconds, found = timed(job)
            filled = [Opening(draft, span).filled(other.word) for other in found.others]
            results[name].append((seconds, len(filled), sum(d.verdict().regulated for d in filled)))
    for name, rows in results.items():
        seconds, offered, lawful = zip(*rows, strict=True)
        print(
            f"{name}: median {median(seconds):.2f} s, slowest {max(seconds):.2f} s; "
            f"{mean(offered):.1f} offered, fewest {min(offered)}; "
            f"{sum(lawful)} of {sum(offered)} keep the rules"
        )


def parallel_words(archive: Path) -> None:
    """How often the partner that the primer 声律启蒙 teaches is among the twelve offered."""
    text = simplified(json.dumps(member(archive, "shenglvqimeng.json"), ensure_ascii=False))
    for size in (1, 2):
        word = f"[{HAN}]{{{size}}}"
        pairs = re.findall(f"(?<![{HAN}])({word})对({word})(?![{HAN}])", text)
        offers = [{p.word: p.paired for p in parallels(upper)} for upper, _ in pairs]
        found = [offer.get(lower) for offer, (_, lower) in zip(offers, pairs, strict=True)]
        print(
            f"{len(pairs)} pairs of {size} characters: {mean(map(bool, offers)):.0%} get an answer, "
            f"{mean(times is not None for times in found):.0%} the primer's "
            f"({mean(map(bool, found)):.0%} from the table alone)"
        )


def exports() -> None:
    poems = [p for p in download.get("tang") + download.get("ci") if len(p.text) <= 200]
    pieces = [
        Piece(poem, "海内存知己，天涯若比邻。", "丙午年春，于杭州")
        for poem in Random(0).sample(poems, EXPORTED)
    ]

    def key(poem: Poem) -> tuple[object, ...]:
        return poem.lines, poem.marks, Piece(poem).heading, poem.author

    with tempfile.TemporaryDirectory() as folder:
        for path in (Path(folder, "poems.txt"), Path(folder, "poems.docx")):
            seconds, _ = timed(partial(export, pieces, path))
            back = set(map(key, poetry_core.read(path)))
            same = sum(key(piece.poem) in back for piece in pieces)
            print(f"{path.suffix}: {seconds:.2f} s; {same} of {EXPORTED} read back the same")


if __name__ == "__main__":
    flags = parser(__doc__)
    flags.add_argument("--model")
    flags.add_argument("--only", choices=("precedents", "words", "parallels", "exports"))
    options = flags.parse_args()
    for corpus in download.CORPORA:
        download.fetch(corpus)
    parts = {
        "precedents": precedents,
        "words": partial(whole_words, options.model),
        "parallels": partial(parallel_words, options.archive),
        "exports": exports,
    }
    for name, part in parts.items():
        if options.only in (None, name):
            part()
