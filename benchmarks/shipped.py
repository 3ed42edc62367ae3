"""The figures in the model card."""

import json
import math
import random
import re
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import material
import numpy as np
import torch
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB

import poetry_core
from poetry_core.corpus.download import get
from poetry_core.embeddings.space import Space
from poetry_core.modelfile.model import Model
from poetry_core.poem.record import FORMS, Poem
from poetry_core.poem.script import simplified
from scripts.shelves import teaching_poems
from scripts.splits import split_off_test

TOPICS = ("梅", "雪", "月", "雨", "柳", "送别", "寺", "塞", "渔", "酒")


def perplexity(model: Model, poems: Sequence[Poem]) -> float:
    return math.exp(model.loss([poem.lines for poem in poems]))


def perplexities(model: Model, training: list[Poem], test: list[Poem], archive: Path) -> None:
    for name, poems in {
        "Tang, four forms": [p for p in test if p.era == "tang" and p.form in FORMS],
        "Song, four forms": [p for p in test if p.era == "song" and p.form in FORMS][::4],
        "ci": [p for p in test if p.era == "ci"],
        "纳兰性德": later_poet(archive),
    }.items():
        print(f"perplexity, {name} ({len(poems)} poems): {perplexity(model, poems):.1f}")


def freshness(model: Model, training: list[Poem], test: list[Poem], archive: Path) -> None:
    lines = {line for poem in training + teaching_poems() for line in poem.lines}
    written = [
        poem
        for form in FORMS
        for seed in range(67 if form == "七绝" else 12)
        for poem in poetry_core.write(model, form=form, n=3, seed=seed)
    ]
    print(
        f"copied lines in {len(written)} poems:",
        sum(line in lines for poem in written for line in poem.lines),
    )

    def distinct(poems: Sequence[Poem]) -> float:
        pairs = [pair for poem in poems for line in poem.lines for pair in pairwise(line)]
        return len(set(pairs)) / len(pairs)

    real = distinct(
        random.Random(0).sample([p for p in training if p.era == "tang" and p.form == "七绝"], 200)
    )
    ours = distinct([poem for poem in written if poem.form == "七绝"][:200])
    quatrains = [poem for poem in written if poem.form == "七绝"]
    stock = sum(bool(re.search("不知|何处|回首", str(poem))) for poem in quatrains) / len(quatrains)
    print(f"with 不知, 何处 or 回首, of {len(quatrains)} 七绝: {stock:.1%}")
    print(f"distinct bigrams in 200 七绝: {ours:.3f}, Tang {real:.3f}, ratio {ours / real:.2f}")


def recognised(real: dict[str, list[Poem]], written: dict[str, list], hidden: str = "") -> float:
    """How often naive Bayes, fitted on real poems' characters, names a written poem's class."""
    counter = CountVectorizer(
        analyzer=lambda poem: [c for c in "".join(poem.lines) if c not in hidden], binary=True
    )
    size = min(map(len, real.values()))
    chosen = [
        (poem, name)
        for name, poems in real.items()
        for poem in random.Random(0).sample(poems, size)
    ]
    bayes = MultinomialNB().fit(
        counter.fit_transform([poem for poem, _ in chosen]), [name for _, name in chosen]
    )
    return float(
        np.mean(
            [bayes.predict(counter.transform(poems)) == name for name, poems in written.items()]
        )
    )


def topics(model: Model, training: list[Poem], test: list[Poem], archive: Path) -> None:
    real = {
        topic: [p for p in training if topic[-1] in p.title and len(p.title) <= 6]
        for topic in TOPICS
    }
    written = {topic: poetry_core.write(model, topic=topic, n=20, seed=0) for topic in TOPICS}
    hidden = recognised(real, written, "".join(TOPICS))
    print(
        f"topic told from nine others: {recognised(real, written):.0%}; without the topics' own characters {hidden:.0%}"
    )


def manners(model: Model, training: list[Poem], test: list[Poem], archive: Path) -> None:
    for names in (model.config.manners[:2], model.config.manners[2:10]):
        real = {name: [p for p in training if name in (p.era, p.author)] for name in names}
        written = {
            name: poetry_core.write(
                model, form="五律", manner=name, n=160 // len(names) // 2, seed=0
            )
            for name in names
        }
        print(f"manner told among {' '.join(names)}: {recognised(real, written):.0%}")


def antithesis(model: Model, training: list[Poem], test: list[Poem], archive: Path) -> None:
    from gensim.models import Word2Vec

    primer = simplified(
        json.dumps(material.member(archive, "shenglvqimeng.json"), ensure_ascii=False)
    )
    ours, table = Space.of(model), Space.of(model, raw=True)
    fitted = Word2Vec([line for poem in training for line in poem.lines], sg=1, window=2).wv
    tokens = [token for token in ours.tokens if token in fitted]
    pairs = {
        pair for pair in re.findall(r"(?<!\w)(\w)对(\w)(?!\w)", primer) if set(pair) <= set(tokens)
    }
    pairs |= {pair[::-1] for pair in pairs}
    counts = [ours.counts[row] for row in ours.rows(tokens)]
    spaces = {
        "ours": Space(tokens, ours.vectors[ours.rows(tokens)], counts),
        "ours, raw table": Space(tokens, table.vectors[table.rows(tokens)], counts),
        "skip-gram": Space(tokens, fitted[tokens], counts),
        "skip-gram through our map": Space(tokens, fitted[tokens], counts).for_meaning(),
    }
    for name, space in spaces.items():
        recall = np.mean([b in dict(space.neighbours(a)) for a, b in pairs])
        print(f"recall@10 on {len(pairs)} pairs, {name}: {recall:.3f}")


def later_poet(archive: Path) -> list[Poem]:
    return poetry_core.read(text=json.dumps(material.member(archive, "纳兰性德诗集.json")))


def fine_tuning(model: Model, training: list[Poem], test: list[Poem], archive: Path) -> None:
    poems = later_poet(archive)
    random.Random(0).shuffle(poems)
    own, held_out = poems[:200], poems[200:]
    models = {
        "untouched": model,
        "on 20": poetry_core.train(own[:20], base=model),
        "on 200": poetry_core.train(own, base=model),
        "from scratch": poetry_core.train(own),
    }
    scores = [
        [value for row in m.score([p.lines for p in held_out]) for value in row[1:]]
        for m in models.values()
    ]
    shared = [
        row for row in zip(*scores, strict=True) if None not in row
    ]  # the characters that all of them know
    for (name, tuned), mean in zip(models.items(), np.mean(shared, 0), strict=True):
        print(
            f"纳兰性德, {len(held_out)} held out, {name}: {math.exp(-mean):.1f} ({tuned.runs[-1].points[-1].seconds:.0f} s)"
        )


if __name__ == "__main__":
    parts = {
        part.__name__: part
        for part in (perplexities, freshness, topics, manners, antithesis, fine_tuning)
    }
    parser = material.parser(__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--model")
    options = parser.parse_args()
    torch.set_num_threads(1)
    split = split_off_test(get("tang") + get("song") + get("ci"))
    for name in options.only:
        parts[name](poetry_core.load(options.model), *split, options.archive)
