"""Does "learn my style" learn? For each of six poets, fine-tune on 25 七绝 and write 12. Naive Bayes,
fitted on the poets' other poems, then names the poet of each.

    python benchmarks/style.py FOLDER

FOLDER holds CSV files from github.com/Werneror/Poetry (commit 4cfe49c): 清末近现代初, 近现代末当代初
and 民国末当代初.
"""

import argparse
import csv
import random
from pathlib import Path
from statistics import fmean

import torch
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB

import poetry_core
from poetry_core.modelfile.model import Model
from poetry_core.poem.record import FORMS, Poem, split_like
from poetry_core.poem.script import han_only

POETS = ("郑孝胥", "吴妍因", "陈曾寿", "苏曼殊", "黄松鹤", "聂绀弩")
TAUGHT, FITTED = 25, 45  # poems of each poet


def quatrains(folder: Path, poets: list[str]) -> dict[str, list[Poem]]:
    found: dict[str, list[Poem]] = {poet: [] for poet in poets}
    for path in sorted(folder.glob("*.csv")):
        with path.open(encoding="utf-8") as file:
            for row in csv.DictReader(file):
                text = han_only(row["内容"])
                if row["作者"] in found and len(row["内容"]) == 32 and len(text) == 28:
                    poem = Poem(split_like(text, FORMS["七绝"]), title=row["题目"])
                    found[row["作者"]].append(poem)
    return {poet: random.Random(0).sample(poems, len(poems)) for poet, poems in found.items()}


def measure(base: Model, poems: dict[str, list[Poem]], count: int) -> None:
    counter = CountVectorizer(analyzer=lambda text: text, binary=True)
    others = [(p.text, poet) for poet, own in poems.items() for p in own[TAUGHT:][:FITTED]]
    texts, names = zip(*others, strict=True)
    bayes = MultinomialNB(fit_prior=False).fit(counter.fit_transform(texts), names)

    def named_rightly(texts: list[str], poet: str) -> float:
        return float((bayes.predict(counter.transform(texts)) == poet).mean())

    own_shares, our_shares, copied, before, after = [], [], 0, [], []
    for poet, own in poems.items():
        tuned = poetry_core.train(own[:TAUGHT], base=base)
        written = poetry_core.write(tuned, n=count, seed=0)
        own_shares.append(named_rightly([poem.text for poem in own[:TAUGHT]], poet))
        our_shares.append(named_rightly([poem.poem.text for poem in written], poet))
        lines = {line for poem in own for line in poem.lines}
        copied += sum(line in lines for poem in written for line in poem.lines)
        unseen = [p.lines for p in own[TAUGHT:][:FITTED] if base.vocabulary.spells(p.text)]
        before.append(base.loss(unseen))
        after.append(tuned.loss(unseen))
        print(poet, f"{our_shares[-1]:.0%}", repr(written[0]), flush=True)
    chance, own, ours = 1 / len(poems), fmean(own_shares), fmean(our_shares)
    print(f"named rightly: chance {chance:.0%}, the poets {own:.0%}, ours {ours:.0%}")
    print(f"the way from chance to the poets: {(ours - chance) / (own - chance):.0%}")
    print(f"copied lines: {copied}; loss on other poems {fmean(before):.3f} to {fmean(after):.3f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--poets", nargs="+", default=POETS)
    parser.add_argument("-n", type=int, default=12, help="poems written for each poet")
    parser.add_argument("--model")
    options = parser.parse_args()
    torch.set_num_threads(1)
    measure(poetry_core.load(options.model), quatrains(options.folder, options.poets), options.n)
