"""Reading the 钦定词谱 (1715) from the data files of https://github.com/hulbji/couyun."""

import json
import re
from copy import deepcopy
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from itertools import accumulate
from pathlib import Path
from typing import Any

from poetry_core.poem.script import simplified

NUMERALS = "一二三四五六七八九"
# Tunes that are better known by another name, or that poets did not tell apart (model-labelled).
KNOWN_AS = {
    "撷芳词": "钗头凤", "归字谣": "十六字令", "古调笑": "调笑令", "浪淘沙令": "浪淘沙",
    "诉衷情令": "诉衷情", "閒中好": "闲中好", "薄倖": "薄幸", "剔银镫": "剔银灯", "五䌽结同心": "五彩结同心",
}  # fmt: skip

# Clauses that today's anthologies print without their first character (model-labelled).
SHORTENED = {"雨霖铃": "方留恋处"}

# Forms that the source lacks, all of whose lines rhyme: a Song example, and its tones (model-labelled).
# This 调笑 is the one that follows a verse in a 转踏.
ADDED = {
    "调笑令": (
        "烟暖 武陵晚 洞里春长花烂熳 红英满地溪流浅 渐听云中鸡犬 刘郎迷路香风远 误到蓬莱仙馆",
        "中仄 中平仄 中仄中平平仄仄 中平中仄平平仄 中仄中平中仄 中平中仄平平仄 中仄中平中仄",
    )
}


@dataclass
class Pattern:
    """One form of a tune, as the book prints it."""

    name: str
    example: list[str]  # its clauses
    tones: list[str]  # for each clause, of 平, 仄 and 中
    marks: list[str]  # for each clause: , for 句, ' for 读, or the number of its rhyme
    breaks: list[int]  # the clauses that open a stanza
    repeats: dict[int, int] = field(default_factory=dict)  # that the example has at a 叠

    @property
    def ends(self) -> list[int]:
        return [end - 1 for end in accumulate(map(len, self.tones))]


def _number(numeral: str) -> int:
    """From 一 to 九十九."""
    numeral = numeral.replace("两", "二")
    tens, ten, units = numeral.rpartition("十")
    tens_digit = NUMERALS.index(tens) + 1 if tens else int(bool(ten))
    return 10 * tens_digit + (NUMERALS.index(units) + 1 if units else 0)


def stanza_breaks(heading: str, marks: list[str]) -> list[int]:
    """From a heading such as 双调九十五字，前段九句四平韵，后段十句四平韵. A pause (读) ends no 句."""
    if "单调" in heading:
        return []
    stanzas = 3 if heading.startswith("三") else 4 if heading.startswith("四") else 2
    counts = [_number(count) for count in re.findall(f"([{NUMERALS}十两]+)句", heading)]
    counts = counts[:1] * (stanzas - len(counts)) + counts  # 前后段各四句
    sentences = [line for line, mark in enumerate(marks) if mark != "'"]
    rhymed = [line for line in sentences[:-1] if marks[line].isdigit()]
    breaks = set()
    for count in accumulate(counts[: stanzas - 1]):
        # A stanza ends on a rhyme, even where this edition counts its 句 otherwise.
        stated = sentences[min(count, len(sentences)) - 1]
        breaks.add(min(rhymed, key=lambda line: abs(line - stated)) + 1)
    return sorted(breaks)


def example_repeats(pattern: Pattern, echoing: set[int]) -> dict[int, int]:
    """At each clause that the book marks 叠, what the example repeats of an earlier rhyme's line."""
    text, ends, repeats = "".join(pattern.example), pattern.ends, {}
    for line, end in enumerate(ends):
        sources = [earlier for earlier in ends[:line] if text[earlier] == text[end]]
        if end in echoing and sources:
            for back in range(len(pattern.example[line])):
                later, earlier = end - back, sources[-1] - back
                if earlier < 0 or text[later] != text[earlier]:
                    break
                repeats[later] = repeats.get(earlier, earlier)
    return dict(sorted(repeats.items()))


def _echoing(record: dict[str, Any]) -> set[int]:
    """The ends of the sentences marked 叠 or 重."""
    lengths = [len(re.sub(r"\s", "", sentence)) for sentence in record["ci_sep"]]
    marked = zip(accumulate(lengths), record["ge_lyu_sep"], strict=False)
    return {end - 1 for end, tones in marked if "叠" in tones or "重" in tones}


def settle_rhyme_tones(pattern: Pattern) -> None:
    """A few rhymes are printed as 中. They take the tone of those that they rhyme with."""
    for line, mark in enumerate(pattern.marks):
        if mark.isdigit() and pattern.tones[line].endswith("中"):
            clauses = zip(pattern.tones, pattern.marks, strict=True)
            ends = [tones[-1] for tones, other in clauses if other == mark]
            pattern.tones[line] = pattern.tones[line][:-1] + max("仄平", key=ends.count)


def read_pattern(name: str, record: dict[str, Any], heading: str) -> Pattern | None:
    """None where the source's example and its tones disagree in length."""
    clauses = re.findall(r"([^，。、\s]+)([，。、]?)", record["origin"])
    example = [clause for clause, _ in clauses]
    tones = record["ge_lyu_str"]
    if len("".join(example)) != len(tones):
        return None
    rhyme_at = {
        abs(position): str(number)
        for number, positions in enumerate(record["yun_classify"].values())
        for position in positions
    }
    pattern = Pattern(name, example, [], [], [])
    for (clause, stop), end in zip(clauses, accumulate(map(len, example)), strict=True):
        pattern.tones.append(tones[end - len(clause) : end])
        pattern.marks.append(rhyme_at.get(end - 1, "'" if stop == "、" else ","))
    settle_rhyme_tones(pattern)
    pattern.breaks = stanza_breaks(heading, pattern.marks)
    pattern.repeats = example_repeats(pattern, _echoing(record))
    return pattern


def share_freedoms(patterns: list[Pattern]) -> None:
    """The book marks 中 on a tune's chief forms only, and means it for the same lines of the rest."""
    for source in [pattern for pattern in patterns if "中" in "".join(pattern.tones)]:
        outline = [len(line) for line in source.tones]
        for pattern in patterns:
            matcher = SequenceMatcher(None, outline, [len(line) for line in pattern.tones])
            for there, here, count in matcher.get_matching_blocks():
                for offset in range(count):
                    free, line = source.tones[there + offset], pattern.tones[here + offset]
                    pairs = list(zip(free, line, strict=True))
                    if all(a in ("中", b) for a, b in pairs[1::2]) and free[-1] == line[-1]:
                        tones = ("中" if a == "中" else b for a, b in pairs)
                        pattern.tones[here + offset] = "".join(tones)


def as_anthologised(pattern: Pattern, clause: str) -> Pattern:
    shorter = deepcopy(pattern)
    line = pattern.example.index(clause)
    shorter.example[line], shorter.tones[line] = clause[1:], pattern.tones[line][1:]
    return shorter


def read_cipu(folder: Path) -> tuple[dict[str, list[Pattern]], dict[str, str]]:
    """Each tune's patterns, and the tune that each name means."""
    tunes: dict[str, list[Pattern]] = {}
    names: dict[str, str] = {}
    for entry in json.loads((folder / "ci_index.json").read_text(encoding="utf-8")):
        name = simplified(KNOWN_AS.get(entry["names"][0], entry["names"][0]))
        names |= dict.fromkeys([name, *map(simplified, entry["names"])], name)
        stem = f"cipai_{entry['idx']}"
        records = json.loads((folder / "ci_list" / f"{stem}.json").read_text(encoding="utf-8"))
        page = (folder / "ci_origin" / f"{stem}.txt").read_text(encoding="utf-8")
        headings = re.findall(r"(?m)^\S*[调段]\S*字.*$", page)
        headings += headings[-1:] * (len(records) - len(headings))
        found = map(read_pattern, [name] * len(records), records, headings)
        patterns = [pattern for pattern in found if pattern]
        share_freedoms(patterns)
        if name in SHORTENED:
            patterns.append(as_anthologised(patterns[0], SHORTENED[name]))
        if name in ADDED:
            example, tones = (text.split() for text in ADDED[name])
            patterns.append(Pattern(name, example, tones, ["0"] * len(tones), breaks=[]))
        tunes.setdefault(name, []).extend(patterns)
    return tunes, names
