"""The checker on poems that its tables were not built from."""

import csv
import json
import random
import re
import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

import material
import opencc

from poetry_core.corpus.download import get
from poetry_core.corpus.reader import read
from poetry_core.poem.clues import clues_for
from poetry_core.poem.record import FORMS, Poem, split_like
from poetry_core.poem.script import HAN, SPELLING_CLUES, simplified, traditional
from poetry_core.prosody.books import BOOKS, book
from poetry_core.prosody.checker import check, check_poem, verse_of
from poetry_core.prosody.forms import EITHER, LEVEL, OBLIQUE, Form, regulated_form
from poetry_core.prosody.senses import is_interchangeable, labelled_senses
from poetry_core.prosody.tunes import patterns_called, tune_in
from poetry_core.prosody.verdict import Verdict
from scripts.build_spellings import source_files, traditional_poems
from scripts.metre import metrical_lines
from scripts.splits import is_held_out, is_test

SAMPLE = 1000
FEWEST_USES = 20


def share(outcomes: Sequence[bool]) -> str:
    return f"{sum(outcomes)}/{len(outcomes)} = {sum(outcomes) / max(len(outcomes), 1):.1%}"


def lines_of(text: str) -> tuple[str, ...]:
    return tuple(map(simplified, re.findall(f"[{HAN}]+", text)))


def titled_ci(titles_and_texts: list[tuple[str, str]]) -> list[Poem]:
    """Those whose titles name a tune, but for damaged texts, quatrains, and records that hold
    several poems."""
    poems = []
    for title, text in titles_and_texts:
        poem = Poem(lines_of(text), tune=tune_in(title))
        is_quatrain = len(poem.lines) == 4 and regulated_form(poem.shape)
        if poem.tune and not is_quatrain and not re.search("[?□]", text):
            longest = max(tune.length for tune in patterns_called(poem.tune))
            if len(poem.text) < 1.5 * longest:
                poems.append(poem)
    return poems


def later_ci(path: Path) -> list[Poem]:
    with path.open(encoding="utf-8") as file:
        return titled_ci([(row["题目"], row["内容"]) for row in csv.DictReader(file)])


def spoiled(verdict: Verdict, chance: random.Random) -> tuple[str, ...]:
    """With one rhyme replaced by a common character of the same tone and of another group."""
    position = chance.choice(verdict.rhyme_positions)
    rhymes, level = book(verdict.book), verdict.pattern[position] == LEVEL
    others = [
        character
        for character in list(rhymes.table)[:1500]
        if rhymes.tones(character) == {level}
        and all(
            reading.group != verdict.rhyme_at[position] for reading in rhymes.readings(character)
        )
    ]
    text = verdict.text[:position] + chance.choice(others) + verdict.text[position + 1 :]
    return split_like(text, verdict.layout.shape)


def ci(name: str, poems: list[Poem]) -> None:
    """The checker is not given the titles. A title's name may be shared by several tunes."""
    chance = random.Random(0)
    poems = chance.sample(poems, min(SAMPLE, len(poems)))
    verdicts = [check(poem.lines) for poem in poems]
    named, fitted, usual = [], [], []
    for poem, verdict in zip(poems, verdicts, strict=True):
        meant = [tune.name for tune in patterns_called(poem.tune)]
        named.append(verdict.name in meant)
        fitted.append(verdict.form.name in meant)
        usual.append(verdict.name == meant[0])
    clean = [verdict for verdict in verdicts if verdict.regulated and verdict.form.tune]
    caught = [not check(spoiled(verdict, chance)).regulated for verdict in clean]
    print(f"{name}: title's tune named {share(named)}, and fitted {share(fitted)};")
    print(f"  the tune that the title usually means {share(usual)};")
    print(f"  no fault {len(clean) / len(poems):.1%}; a spoiled rhyme caught {share(caught)}")


def labelled_poems(path: Path) -> list[tuple[Poem, str]]:
    """Each poem, with the tone that the labels give each character. A first row is a title."""
    poems = []
    for block in path.read_text(encoding="utf-8").split("\n\n"):
        body = block.strip().partition("\n")[2]
        labels = re.findall(r"\(.*?(.)\)", body)
        typed_lines = re.findall(f"[{HAN}]+", re.sub(r"\(.*?\)", "", body))
        poem = Poem(tuple(map(simplified, typed_lines)))
        if labels and len(labels) == len(poem.text):
            poems.append((poem, "".join(LEVEL if label == LEVEL else OBLIQUE for label in labels)))
    return poems


def polyphones(path: Path) -> None:
    """Simplified text is given, so no spelling helps."""
    poems, old = labelled_poems(path), book("pingshui")
    uses = []  # a character, its label, and the tone taken
    for poem, labels in poems:
        uses += zip(poem.text, labels, "".join(check_poem(poem).readings), strict=True)
    both_tones = {character for character, _, _ in uses if len(old.tones(character)) == 2}
    labels_of = Counter((character, label) for character, label, _ in uses)
    groups = {
        "both tones in the book": both_tones,
        "both tones in senses.tsv": both_tones & set(labelled_senses()),
        "both tones in these labels": {
            c for c in both_tones if labels_of[c, LEVEL] and labels_of[c, OBLIQUE]
        },
    }
    for name, characters in groups.items():
        some = [use for use in uses if use[0] in characters]
        right = [label == taken for _, label, taken in some]
        usual = [(label == LEVEL) == old.readings(c)[0].level for c, label, _ in some]
        print(f"{name}: in context {share(right)}; the book's first reading {share(usual)}")


def forced_polyphones() -> None:
    """In the test poems, where the metre forces a tone. Each line is read alone, with no pattern."""
    old = book("pingshui")
    poems = [poem for poem in get("tang") + get("song") + get("ci") if is_test(poem)]
    uses = defaultdict(list)  # for each character, the tone forced and the tone taken
    for line in metrical_lines(poems):
        unmetred = Verdict(verse_of(Poem((line.text,))), Form("", (len(line.text),)), old.name)
        for column, (character, forced) in enumerate(zip(line.text, line.pattern, strict=True)):
            has_both = len(old.tones(character)) == 2 and not is_interchangeable(character)
            if has_both and forced != EITHER:
                uses[character].append((forced, unmetred.sound_at(column).tone))
    for least in (0.0, 0.1, 0.25):
        right, commoner = [], []
        for pairs in uses.values():
            tone, count = Counter(forced for forced, _ in pairs).most_common(1)[0]
            if len(pairs) >= FEWEST_USES and 1 - count / len(pairs) >= least:
                right += [forced == taken for forced, taken in pairs]
                commoner += [forced == tone for forced, _ in pairs]
        print(f"forced tones, the rarer one at least {least:.0%} of a character's uses:")
        print(f"  in context {share(right)}; its commoner tone {share(commoner)}")


def spellings() -> None:
    converter = opencc.OpenCC("s2t")
    ours, theirs = [], []
    for poem, source in traditional_poems(source_files("tang") + source_files("song")[::3]):
        for line, spelled in zip(poem.lines, source, strict=True) if is_test(poem) else ():
            columns = zip(line, spelled, traditional(line), converter.convert(line), strict=True)
            for character, right, our, their in columns:
                options = clues_for(SPELLING_CLUES, character)
                if len(options) > 1 and right in options:
                    ours.append(our == right)
                    theirs.append(their == right)
    print(f"merged characters spelled as in the source: {share(ours)}; OpenCC {share(theirs)}")


def anthology(archive: Path) -> None:
    sections = material.member(archive, "tangshisanbaishou.json")["content"]
    remarked: Counter[str] = Counter()
    checked: Counter[str] = Counter()
    for section in sections:
        verdicts = list(map(check_poem, read(text=json.dumps(section), keep_all=True).poems))
        forms = Counter(verdict.name or "古体" for verdict in verdicts).most_common(4)
        print(section["type"], "no fault", share([v.regulated for v in verdicts]), forms)
        for verdict in verdicts:
            if verdict.name in FORMS:
                checked.update(poems=1, couplets=len(verdict.form.parallel))
                rules = [remark.rule for remark in verdict.remarks]
                remarked.update(rule for rule in rules if rule in ("对仗", "合掌"))
                remarked.update({"重字", "多音"}.intersection(rules))
    print(
        f"of {checked['couplets']} middle couplets: 对仗 {remarked['对仗']}, 合掌 {remarked['合掌']}"
    )
    print(f"of {checked['poems']} poems: 重字 {remarked['重字']}, 多音 {remarked['多音']}")


def corpus() -> None:
    tang = get("tang")
    counts = Counter("".join(poem.text for poem in tang))
    for name in BOOKS:
        covered = sum(count for c, count in counts.items() if book(name).readings(c))
        print(f"{name} covers {covered / counts.total():.2%} of the Tang text")
    poems = [poem for poem in tang if poem.form in FORMS and is_test(poem)]
    began = time.process_time()
    verdicts = [check(poem.lines) for poem in poems]
    seconds = time.process_time() - began
    print(f"Tang test poems: no fault {share([verdict.regulated for verdict in verdicts])}")
    print(f"  {100 * seconds / len(poems):.3f} s for 100")
    shuffle = random.Random(0).sample
    shuffled = ["".join(shuffle(poem.text, len(poem.text))) for poem in poems]
    outcomes = [
        check(split_like(text, poem.shape)).regulated
        for text, poem in zip(shuffled, poems, strict=True)
    ]
    print("  shuffled", share(outcomes))
    eights = [poem.lines for poem in poems if len(poem.lines) == 8]
    loose = [check(lines[:2] + lines[6:] + lines[4:]) for lines in eights]
    remarked = [any(r.rule == "对仗" and v.place_of(r)[0] == 4 for r in v.remarks) for v in loose]
    print("  a last couplet, put in the middle, is called not parallel", share(remarked))
    for couplets in (2_000, 20_000):
        began = time.process_time()
        check(("白日依山尽", "黄河入海流", "欲穷千里目", "更上一层楼") * (couplets // 2)).as_dict()
        print(f"one poem of {2 * couplets} lines: {time.process_time() - began:.1f} s")


def main() -> None:
    parser = material.parser(__doc__)
    parser.add_argument("--labels", type=Path, help="index.txt of nk2028/tshet-uinh-text-label")
    parser.add_argument("--later", type=Path, help="a CSV file of Werneror/Poetry")
    options = parser.parse_args()
    nalan = material.member(options.archive, "纳兰性德诗集.json")
    ci("纳兰性德", titled_ci([(poem["title"], "。".join(poem["para"])) for poem in nalan]))
    if options.later:
        ci(options.later.stem, later_ci(options.later))
    song = [poem._replace(tune=tune_in(poem.tune)) for poem in get("ci") if is_held_out(poem)]
    ci("held-out Song ci", [poem for poem in song if poem.tune])
    if options.labels:
        polyphones(options.labels)
    forced_polyphones()
    spellings()
    anthology(options.archive)
    corpus()


if __name__ == "__main__":
    main()
