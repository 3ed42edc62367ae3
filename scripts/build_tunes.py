"""Build data/tunes.tsv: the patterns of the 钦定词谱, marked with what Song poets really did.

    git clone https://github.com/hulbji/couyun && git -C couyun checkout 1744e87
    python scripts/build_tunes.py couyun/couyun/ci_pu

One Song ci in five is left out, to check the table on.
"""

import argparse
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from poetry_core.corpus.download import get
from poetry_core.paths import DATA, write_text
from poetry_core.poem.record import Poem
from poetry_core.prosody.checker import verse_of
from poetry_core.prosody.forms import OPPOSITE
from poetry_core.prosody.judging import best_pattern
from poetry_core.prosody.matching import break_cost
from poetry_core.prosody.tunes import Tune
from poetry_core.prosody.verdict import Verdict
from scripts.cipu import Pattern, read_cipu
from scripts.splits import is_held_out

OFTEN = 0.025  # of Song poems take the other tone, for that to be a remark and not a fault
OFTEN_UNRHYMED = 0.25
LEANING = 0.85  # take one tone where the book allows both, for the writer to take it too
USUALLY, ALWAYS = 0.5, 0.85  # keep a repeat, for it to be written, and for it to be required
TRUST = 10  # poems' worth of weight, given to what all tunes do in a line with the same tones
FEWEST = 5  # poems, for a share to mean anything
WORST_FIT = 0.15  # faults for each character; beyond it a poem is not following the pattern

OTHER_NAMES = Path(__file__).with_name("tune_names.txt")
NOT_NAMES = ("凤凰", "凤凰台上", "男同久", "减兰")  # the source's search keys
# Names that today mean a pattern other than the Song poets' favourite, with that pattern's length.
USUAL_LENGTH = {"忆江南": 27, "渔歌子": 27, "钗头凤": 60, "调笑令": 32, "十六字令": 16}


@dataclass
class Practice:
    """What the Song poems did."""

    verdicts: dict[str, list[Verdict]] = field(default_factory=lambda: defaultdict(list))
    titled: Counter[tuple[str, str]] = field(default_factory=Counter)  # by title and label
    tones: Counter[tuple[object, int, str]] = field(default_factory=Counter)  # line, column, tone


def notation(pattern: Pattern, signs: list[str], optional: set[int]) -> str:
    clauses = []
    for line, end in enumerate(pattern.ends):
        stanza = "/ " if line in pattern.breaks else ""
        clauses.append(stanza + signs[line] + pattern.marks[line] + "?" * (end in optional))
    return " ".join(clauses)


def as_printed(pattern: Pattern, number: int) -> Tune:
    signs = [line.translate(str.maketrans("平仄中", "PZ.")) for line in pattern.tones]
    repeats = " ".join(f"{later}={earlier}?" for later, earlier in pattern.repeats.items())
    length = pattern.ends[-1] + 1
    return Tune(pattern.name, number, 0, length, notation(pattern, signs, set()), repeats)


def line_keys(tune: Tune, line: int) -> tuple[object, object]:
    """What a line is counted under: its tones in any tune, and its tones and place in this one."""
    tones = tune.clauses[line].signs
    return tones, (tune.name, tune.ends[line], tones)


def observe(poems: list[Poem], printed: dict[str, list[Tune]], names: dict[str, str]) -> Practice:
    practice, borrowed = Practice(), borrowed_names(names)
    for poem in poems:
        titles = poem.tune.split("・")
        meant = [names[title] for title in titles if title in names]
        meant += [name for name in borrowed if titles[0] in borrowed[name]]
        candidates = [
            tune
            for name in dict.fromkeys(meant)
            for tune in printed[name]
            if tune.length == len(poem.text) and break_cost(poem.shape, tune) <= len(poem.lines) / 6
        ]
        if not candidates:
            continue
        verdict = best_pattern(verse_of(poem), "cilin", candidates)
        if len(verdict.faults) > WORST_FIT * len(poem.text):
            continue
        tune = verdict.form.tune
        practice.verdicts[tune.label].append(verdict)
        practice.titled[titles[0], tune.label] += 1
        for line, tones in enumerate(verdict.form.split(verdict.usual_tones)):
            for key in line_keys(tune, line):
                practice.tones.update((key, column, tone) for column, tone in enumerate(tones))
    return practice


def level_share(practice: Practice, tune: Tune, line: int, column: int, printed: str) -> float:
    """Where few poems followed this tune, other tunes' like lines speak, and then the book."""
    share = {"平": 1.0, "仄": 0.0, "中": 0.5}[printed]
    if printed != "中" and column % 2 == 0 and column < tune.shape[line] - 2:
        share = abs(share - 3 * OFTEN)  # 一三五不论
    for key in line_keys(tune, line):
        level, oblique = (practice.tones[key, column, tone] for tone in OPPOSITE)
        share = (level + TRUST * share) / (level + oblique + TRUST)
    return share


def sign_for(printed: str, level: float, rhymes: bool) -> str:
    if printed == "中":
        return "-" if level >= LEANING else "|" if level <= 1 - LEANING else "."
    sign, departures = ("P", 1 - level) if printed == "平" else ("Z", level)
    return sign.lower() if departures >= OFTEN and not rhymes else sign


def marked_notation(pattern: Pattern, tune: Tune, practice: Practice) -> str:
    signs = []
    for line, tones in enumerate(pattern.tones):
        signs.append("")
        for column, printed in enumerate(tones):
            rhymes = column == len(tones) - 1 and pattern.marks[line].isdigit()
            share = level_share(practice, tune, line, column, printed)
            signs[line] += sign_for(printed, share, rhymes)
    verdicts = practice.verdicts[tune.label]
    unrhymed = Counter(
        fault.position for verdict in verdicts for fault in verdict.faults if fault.rule == "出韵"
    )
    enough = max(FEWEST, OFTEN_UNRHYMED * len(verdicts))
    return notation(pattern, signs, {end for end in unrhymed if unrhymed[end] >= enough})


def marked_repeats(pattern: Pattern, verdicts: list[Verdict]) -> str:
    entries = []
    for later, earlier in pattern.repeats.items():
        kept = sum(verdict.text[later] == verdict.text[earlier] for verdict in verdicts)
        share = (kept + 1) / (len(verdicts) + 1)  # the example counts as one
        if share >= USUALLY:
            is_required = share >= ALWAYS and len(verdicts) >= FEWEST
            entries.append(f"{later}={earlier}" + "?" * (not is_required))
    return " ".join(entries)


def usual_pattern(name: str, patterns: list[Tune], practice: Practice) -> Tune:
    """The pattern that Song poets most often meant by this name."""
    if name in USUAL_LENGTH:
        return next(tune for tune in patterns if tune.length == USUAL_LENGTH[name])

    def uses(tune: Tune) -> tuple[int, int]:
        titled = practice.titled[name, tune.label]
        return titled if titled >= FEWEST else 0, len(practice.verdicts[tune.label])

    return max(patterns, key=uses)


def listed_names() -> list[tuple[str, str]]:
    """Each other name, with its tune. One that is only borrowed from another tune ends in ?."""
    rows = OTHER_NAMES.read_text(encoding="utf-8").splitlines()
    entries = [row.split() for row in rows if not row.startswith("#")]
    return [(alias, name) for name, *aliases in entries for alias in aliases]


def borrowed_names(names: dict[str, str]) -> dict[str, set[str]]:
    """By tune. Poets also drop the 慢 or 令 from a name, though what is left names another tune."""
    borrowed = defaultdict(set)
    for alias, name in listed_names():
        if alias.endswith("?"):
            borrowed[name].add(alias[:-1])
    for alias, name in names.items():
        if alias.endswith(("慢", "令", "近", "引")) and names.get(alias[:-1], name) != name:
            borrowed[name].add(alias[:-1])
    return borrowed


def all_names(names: dict[str, str], poems: list[Poem]) -> dict[str, str]:
    """The Song corpus files a poem under "its title・the tune's usual name"."""
    others = {alias: name for alias, name in listed_names() if not alias.endswith("?")}
    for title, count in Counter(poem.tune for poem in poems).most_common():
        alias, _, name = title.partition("・")
        if name and count >= 2 and len(alias) > 2:
            others.setdefault(alias, name)
    known = {alias: names[name] for alias, name in others.items() if name in names} | names
    return {alias: name for alias, name in known.items() if alias not in NOT_NAMES}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="couyun's folder ci_pu")
    book, names = read_cipu(parser.parse_args().source)
    poems = [poem for poem in get("ci") if not is_held_out(poem)]
    names = all_names(names, poems)
    printed = {
        name: [as_printed(pattern, number) for number, pattern in enumerate(patterns, 1)]
        for name, patterns in book.items()
        if patterns
    }
    practice = observe(poems, printed, names)
    names_of = defaultdict(list)
    for alias, name in names.items():
        if name in printed:
            names_of[usual_pattern(alias, printed[name], practice)].append(alias)
    borrowed = borrowed_names(names)
    for name, patterns in printed.items():
        usual = usual_pattern(name, patterns, practice)
        names_of[usual] += [alias + "?" for alias in sorted(borrowed[name])]

    def popularity(name: str) -> int:
        return sum(len(practice.verdicts[tune.label]) for tune in printed[name])

    rows = []
    for name in sorted(printed, key=popularity, reverse=True):
        for pattern, tune in zip(book[name], printed[name], strict=True):
            verdicts = practice.verdicts[tune.label]
            marked = marked_notation(pattern, tune, practice), marked_repeats(pattern, verdicts)
            cells = name, str(len(verdicts)), str(tune.length), *marked, " ".join(names_of[tune])
            rows.append("\t".join(cells))
    write_text(DATA / "tunes.tsv", "\n".join(rows) + "\n")
    followed = sum(map(len, practice.verdicts.values()))
    print(f"{len(printed)} tunes, {len(rows)} patterns; {followed} of {len(poems)} ci follow one")


if __name__ == "__main__":
    main()
