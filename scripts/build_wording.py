"""Build data/wording.npz: how much each character tells a title, a name or prose from verse.

python scripts/build_wording.py chinese-poetry-2.0.1.tgz    (from npm pack chinese-poetry@2.0.1)
"""

import json
import random
import re
import sys
import tarfile
from collections.abc import Callable, Sequence
from itertools import accumulate
from pathlib import Path

import jieba
import numpy as np
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression

from poetry_core.corpus.download import get
from poetry_core.corpus.evidence import (
    PAIR_ROWS,
    STEPS_A_POINT,
    WORDING,
    Lines,
    Wording,
    clues,
    metre,
    spelled,
)
from poetry_core.poem.script import HAN, simplified
from poetry_core.prosody.tunes import tunes

EXAMPLES = 100_000  # of each kind
CODES = 2**16
CLAUSE = re.compile(f"[{HAN}]+")
# The sources have few digits and no letters. These are their points for a title and for prose.
DIGIT, LETTER = 1.5, 0.4

REFRAIN = 5  # 楚辞 has the small words of prose, but 兮 shows that it is verse

Draw = Callable[[], Lines]


def clauses_in(archive: Path, *books: str) -> list[str]:
    with tarfile.open(archive) as tar:
        files = (tar.extractfile(member) for member in tar if member.name.endswith(books))
        text = json.dumps([json.load(file) for file in files if file], ensure_ascii=False)
    sentences = re.findall(r'"([^"]*。[^"]*)"', text)  # not the titles and names
    return CLAUSE.findall(simplified("。".join(sentences)))


def excerpts(clauses: Sequence[str]) -> Draw:
    def draw() -> Lines:
        start = random.randrange(len(clauses))
        return clauses[start : start + random.choice((1, 1, 2, 2, 3, 4))]

    return draw


def one_of(texts: Sequence[str]) -> Draw:
    return lambda: CLAUSE.findall(random.choice(texts))


def words(tags: str, flatten: float = 1) -> Callable[[], str]:
    """Draws words of these parts of speech from jieba's dictionary, the common ones more often."""
    rows = [row.decode().split() for row in jieba.get_dict_file()]
    rows = [row for row in rows if CLAUSE.fullmatch(row[0]) and re.fullmatch(tags, row[2])]
    totals = list(accumulate(int(row[1]) ** flatten for row in rows))
    return lambda: random.choices(rows, cum_weights=totals)[0][0]


def sources(archive: Path) -> dict[str, list[tuple[float, Draw]]]:
    """For each kind of text, ways to draw an example, and their shares."""
    shi, ci = get("tang") + get("song")[::3], get("ci")
    word, topic, place, person = words(".*"), words("n|v|vn|t", 0.6), words("ns"), words("nr", 0)
    regular = excerpts([line for poem in shi for line in poem.lines])
    idiom = words("i|l", 0.6)
    occasions = sorted({poem.title for poem in get("song") if re.fullmatch(r"\w{15,}", poem.title)})
    titles = [poem.title for poem in shi]
    prefaces = [one for title in titles if len(title) > 24 for one in CLAUSE.findall(title)]
    commentary = excerpts(clauses_in(archive, "shuimotangshi.json"))

    def speech() -> Lines:
        count = random.choice((1, 1, 2, 3))
        return ["".join(word() for _ in range(random.randint(2, 9))) for _ in range(count)]

    def verse_of_today() -> Lines:
        return [(random.choice((word, topic))()[:2] + line[2:])[: len(line)] for line in regular()]

    def occasion() -> Lines:
        """A long title tells how its poem came about, as a preface does, but it has no stops."""
        clauses, length = [""], 4
        for part in jieba.cut(random.choice(occasions)):
            if len(clauses[-1]) >= length:
                clauses, length = [*clauses, ""], random.choice((3, 4, 4, 4, 4, 6))
            clauses[-1] += part
        return excerpts(clauses)()

    def jotting() -> Lines:
        """Notes of today are terse: 周末加班，百无聊赖."""
        return [random.choice((idiom(), topic() + topic())) for _ in range(random.randint(1, 3))]

    def signature() -> Lines:
        cycle = random.choice("甲乙丙丁戊己庚辛壬癸") + random.choice("子丑寅卯辰巳午未申酉戌亥")
        year = random.choice((cycle, cycle + "年", "二零" + "".join(random.sample("一二三四九", 2)) + "年"))  # fmt: skip
        day = random.choice("春 夏 秋 冬 初夏 深秋 冬日 正月 三月 腊月初八 九月十五日 除夕".split())
        where = random.choice("于 作于 写于 记于 改于 书于".split()) + place()
        why = random.choice("因作此诗 遂成一律 有感而作 偶得此句 诗以记之 赋此以寄 口占一绝 步其韵和之 是为记 感而赋之".split())  # fmt: skip
        when = year + day
        return random.choice(([when], [when, where], [when + where], [where], [why], [when, why]))

    return {
        "verse": [
            (35, regular),
            (12, verse_of_today),
            (35, excerpts([line for poem in ci for line in poem.lines])),
            (9, excerpts([line for poem in shi if not metre(poem.lines) for line in poem.lines])),
            (9, excerpts(clauses_in(archive, "shijing.json", "chuci.json"))),
        ],
        "title": [
            (65, one_of([title for title in titles if len(title) <= 24])),
            (10, one_of([*tunes(), *(poem.tune for poem in ci[::20])])),
            (8, lambda: [random.choice(("七律", "七绝", "五律", "五绝", "新韵", "古风")), topic()]),
            (17, lambda: [topic() + random.choice(("", "", topic(), place(), "有感"))]),
        ],
        "name": [
            (50, one_of(sorted({poem.author for poem in shi + ci}))),
            (10, one_of([poem.author for poem in shi + ci])),
            (40, lambda: [person()]),
        ],
        "classical": [
            (30, excerpts(clauses_in(archive, "guwenguanzhi.json"))),
            (20, excerpts(clauses_in(archive, "quantangshi/authors.tang.json", "author.song.json"))),
            (38, excerpts([clause for clause in prefaces if len(clause) < 16])),
            (12, signature),
        ],
        "modern": [(75, speech), (25, lambda: [one for one in commentary() if len(one) not in (5, 7)])],
        "note": [(55, occasion), (25, jotting), (20, signature)],
    }  # fmt: skip


def learn(examples: Sequence[tuple[Lines, int]]) -> np.ndarray:
    """Logistic regression on the clues. The weights are [clue, kind], with verse at 0."""
    found = [clues(spelled(lines)) for lines, _ in examples]
    columns, starts = np.concatenate(found), np.cumsum([0, *map(len, found)])
    counts = csr_matrix((np.ones(len(columns)), columns, starts), (len(found), CODES + PAIR_ROWS))
    model = LogisticRegression(C=0.1, fit_intercept=False, max_iter=200)
    model.fit(counts, [kind for _, kind in examples])
    is_binary = len(model.classes_) == 2
    return (model.coef_ if is_binary else model.coef_[1:] - model.coef_[0]).T


def main(archive: Path) -> None:
    random.seed(0)
    examples, kinds = [], sources(archive)
    for number, kind in enumerate(("verse", *Wording._fields)):
        shares, draws = zip(*kinds[kind], strict=True)
        drawn = (draw() for draw in random.choices(draws, shares, k=EXAMPLES))
        examples += [(lines, number) for lines in drawn if lines]
    # A note is worded like a title, so it is learned against verse alone, not against the others.
    note = len(Wording._fields)
    others = learn([example for example in examples if example[1] != note])
    notes = learn([example for example in examples if example[1] in (0, note)])
    weights = np.hstack([others, notes])
    weights[ord("0") : ord("9") + 1] = weights[ord("〇")] = (DIGIT, 0, DIGIT, DIGIT, DIGIT)
    weights[ord("A") : ord("z") + 1] = (LETTER, 0, 0, LETTER, 0)
    weights[ord("兮")] -= REFRAIN
    shifts = np.zeros(CODES, np.int32)  # so that the reader need not convert the script first
    for code in range(0x3400, 0xA000):
        if (simple := ord(simplified(chr(code)))) < CODES:
            shifts[code] = simple - code
    steps = (weights * STEPS_A_POINT).round().clip(-127, 127).astype(np.int8, order="C")
    np.savez_compressed(WORDING, weights=steps, shifts=shifts)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
