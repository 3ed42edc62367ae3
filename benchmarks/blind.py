"""Sheets of shuffled poems for a blind reader, and the figures from their answers.

    python benchmarks/blind.py make FOLDER --rival CHECKOUT
    python benchmarks/blind.py score FOLDER

CHECKOUT is another version of this project, such as the first release. A reader is given one sheet
and nothing else, and writes a row for each number into the file of the same name, ending in .answers:

    requests   "7 yes 4": does it clearly answer the request, in a fitting mood; and its quality
               (1 nonsense, 2 fluent pieces that don't hold together, 3 coherent but flat or with one
               bad phrase, 4 competent, 5 good)
    pairs      "7 A": the better poem
    humans     "7 human" or "7 model"
"""

import argparse
import json
import os
import random
import subprocess
import sys
from collections import Counter
from pathlib import Path
from statistics import fmean

import poetry_core
from poetry_core.corpus.download import get

ROOT = Path(__file__).resolve().parents[1]
REQUESTS = Path(__file__).with_name("requests.txt")
FREE_POEMS = 40
WRITE = """
import json, sys, torch, poetry_core
torch.set_num_threads(1)
for seed, topic in enumerate(json.load(sys.stdin), 1000):
    try:
        print(poetry_core.write(topic=topic, seed=seed)[0])
    except poetry_core.InputError:
        print()
"""


def written_by(checkout: Path, topics: list[str]) -> list[str]:
    """The first poem for each topic, with default settings; empty where the topic is refused."""
    done = subprocess.run(
        [sys.executable, "-c", WRITE],
        input=json.dumps(topics),
        cwd=checkout,
        env=os.environ | {"PYTHONPATH": str(checkout), "PYTHONUTF8": "1"},
        stdout=subprocess.PIPE,
        encoding="utf-8",
        check=True,
    )
    return done.stdout.splitlines()


def by_minor_poets(count: int) -> list[str]:
    """Regulated Song 七绝 that a reader is unlikely to know by heart."""
    poems = get("song")
    output = Counter(poem.author for poem in poems)
    minor = [poem for poem in poems if poem.form == "七绝" and output[poem.author] < 30]
    drawn = random.Random(2).sample(minor, 4 * count)
    return [str(poem) for poem in drawn if poetry_core.check(poem).regulated][:count]


def make(folder: Path, rival: Path) -> None:
    requests = REQUESTS.read_text(encoding="utf-8").splitlines()
    topics, shuffler = requests + [""] * FREE_POEMS, random.Random(0)
    poems = {"ours": written_by(ROOT, topics), "rival": written_by(rival, topics)}
    free = {who: each[len(requests) :] for who, each in poems.items()}
    sheets = {
        "requests": [
            (f"{request}\t{poem}", who)
            for who, each in poems.items()
            for request, poem in zip(requests, each, strict=False)
            if poem
        ],
        "pairs": [
            (f"A {ours}\tB {other}", "A") if shuffler.random() < 0.5 else (f"A {other}\tB {ours}", "B")
            for ours, other in zip(free["ours"], free["rival"], strict=True)
        ],
        "humans": [(poem, "model") for poem in free["ours"]]
        + [(poem, "human") for poem in by_minor_poets(FREE_POEMS)],
    }  # fmt: skip
    folder.mkdir(parents=True, exist_ok=True)
    for name, rows in sheets.items():
        shuffler.shuffle(rows)
        text = "".join(f"{number}\t{row}\n" for number, (row, _) in enumerate(rows))
        (folder / f"{name}.txt").write_text(text, encoding="utf-8")
    key = {name: [truth for _, truth in rows] for name, rows in sheets.items()}
    folder.with_suffix(".key").write_text(json.dumps(key), encoding="utf-8")


def score(folder: Path) -> None:
    key = json.loads(folder.with_suffix(".key").read_text(encoding="utf-8"))

    def answers(name: str) -> list[tuple[str, list[str]]]:
        rows = map(str.split, (folder / f"{name}.answers").read_text(encoding="utf-8").splitlines())
        return [(key[name][int(number)], said) for number, *said in rows]

    asked = len(REQUESTS.read_text(encoding="utf-8").splitlines())
    for who in ("ours", "rival"):
        own = [said for truth, said in answers("requests") if truth == who]
        fits, quality = sum(fit == "yes" for fit, _ in own), fmean(int(mark) for _, mark in own)
        print(
            f"{who}: answers {fits} of {asked} ({asked - len(own)} refused); quality {quality:.2f}"
        )
    for name, meaning in (("pairs", "ours preferred"), ("humans", "told apart")):
        rows = answers(name)
        print(f"{meaning}: {sum(truth == said[0] for truth, said in rows)} of {len(rows)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=("make", "score"))
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rival", type=Path)
    options = parser.parse_args()
    if options.action == "make":
        make(options.folder, options.rival.resolve())
    else:
        score(options.folder)
