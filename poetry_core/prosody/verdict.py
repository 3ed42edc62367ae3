"""What the checker finds out about a poem."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from poetry_core.poem.record import Shape, shape_of
from poetry_core.prosody.books import book
from poetry_core.prosody.forms import EITHER, TONE_NAMES, Form
from poetry_core.prosody.pinyin import Sound, plain_sound, sound_taken, sounds_of
from poetry_core.prosody.scansion import tone_marks
from poetry_core.prosody.senses import (
    Ranking,
    Readings,
    rank_polyphones,
    readings_at_each,
    senses_of,
)
from poetry_core.text import Text


class Finding(NamedTuple):
    rule: str
    position: int | None  # in the poem's text, from 0; None for the poem as a whole
    message: Text


class Hearing(NamedTuple):
    """A poem's characters, in their context and by one rhyme book."""

    readings: list[Readings]  # those that are possible
    tones: str  # 平, 仄, 中 (it may be either here) or ？
    usual_tones: str  # the same, by the usual readings alone


@dataclass(frozen=True)
class Verse:
    """A poem to be judged, with what is the same under every form."""

    lines: tuple[str, ...]  # simplified
    typed: tuple[str, ...]  # as the poet has them
    spellings: dict[int, str]  # by position: a typed form (髮), or the name of a chosen reading
    _hearings: dict[str, Hearing] = field(default_factory=dict, init=False, compare=False)

    @cached_property
    def text(self) -> str:
        return "".join(self.lines)

    @cached_property
    def shape(self) -> Shape:
        return shape_of(self.lines)

    @cached_property
    def rankings(self) -> dict[int, Ranking]:
        """The senses that each polyphone may have, by position."""
        return rank_polyphones(self.lines, self.spellings)

    @cached_property
    def usual_rankings(self) -> dict[int, Ranking]:
        return {
            position: tuple((sense, is_usual) for sense, is_usual in ranking if is_usual)
            for position, ranking in self.rankings.items()
        }

    def hearing(self, book_name: str) -> Hearing:
        if book_name not in self._hearings:
            heard = readings_at_each(self.text, self.rankings, book(book_name))
            self._hearings[book_name] = Hearing(heard, tone_marks(heard), tone_marks(heard, True))
        return self._hearings[book_name]


@dataclass
class Verdict:
    """It starts empty, and each rule adds what it finds."""

    verse: Verse
    form: Form
    book: str
    pattern: str = ""  # the tones that the form asks for
    rhymes: list[str] = field(default_factory=list)  # the groups used
    rhyme_at: dict[int, str] = field(default_factory=dict)  # each rhyming position's group
    faults: list[Finding] = field(default_factory=list)
    remarks: list[Finding] = field(default_factory=list)  # 拗救, craft and the like: not faults
    nearest: Form | None = None  # when no form fits, the one that almost does

    def __post_init__(self) -> None:
        self.lines, self.text = self.verse.lines, self.verse.text
        self.heard, self.tones, self.usual_tones = self.verse.hearing(self.book)

    @cached_property
    def typed_text(self) -> str:
        return "".join(self.verse.typed)

    @cached_property
    def layout(self) -> Form:
        """The poem's own lines. An edition may punctuate a ci otherwise than its form does."""
        return Form("", self.verse.shape)

    @property
    def name(self) -> str:
        """Of its form or, if it misses every form, of the nearest; empty for old-style verse."""
        return (self.nearest or self.form).name

    @property
    def regulated(self) -> bool:
        """Whether it keeps the rules of its form."""
        return not self.faults

    @property
    def rhyme_positions(self) -> list[int]:
        return sorted(self.rhyme_at)

    @property
    def breaks(self) -> tuple[int, ...]:
        """The poem's lines, from 0, on which its form begins a new stanza."""
        places = (self.layout.locate(self.form.starts[line]) for line in self.form.breaks)
        return tuple(line for line, column in places if column == 0)

    def wanted_tone(self, position: int) -> str:
        return self.pattern[position] if self.pattern else EITHER

    def _rankings(self) -> dict[int, Ranking]:
        """Where a poem cares little for its metre, that is no reason to take a less likely sense."""
        if len(self.faults) <= len(self.lines) / 3 + 1:
            return self.verse.rankings
        return self.verse.usual_rankings

    def sound_at(self, position: int) -> Sound:
        """The reading taken."""
        ranking, group = self._rankings().get(position), self.rhyme_at.get(position, "")
        tone = self.wanted_tone(position)
        return sound_taken(self.text[position], ranking, book(self.book), tone, group)

    def alternatives(self, position: int) -> list[Sound]:
        """The other readings that the poet could choose."""
        taken = self.sound_at(position)
        sounds = sounds_of(self.text[position], book(self.book))
        return [
            sound for sound in sounds if (sound.pinyin, sound.tone) != (taken.pinyin, taken.tone)
        ]

    @cached_property
    def sounds(self) -> list[list[Sound]]:
        """Line by line."""
        rhymes = book(self.book)
        sounds = [
            plain_sound(character, rhymes) or self.sound_at(at)
            for at, character in enumerate(self.text)
        ]
        return [
            sounds[start : end + 1]
            for start, end in zip(self.layout.starts, self.layout.ends, strict=True)
        ]

    @property
    def readings(self) -> list[str]:
        return ["".join([sound.tone for sound in line]) for line in self.sounds]

    @property
    def pinyin(self) -> list[list[str]]:
        return [[sound.pinyin for sound in line] for line in self.sounds]

    def named(self, position: int) -> Text:
        """The character as typed and, if it has several senses, the one that it is taken in."""
        character = self.typed_text[position]
        if len(senses_of(self.text[position])) > 1:
            sound = self.sound_at(position)
            if sound.meaning:
                return Text(
                    f"{character}, read here as {sound.pinyin} ({sound.meaning.en}),",
                    f"“{character}”（此处读 {sound.pinyin}：{sound.meaning.zh}）",
                )
        return Text(character, f"“{character}”")

    def finding(self, rule: str, position: int, en: str, zh: str) -> Finding:
        """`en` and `zh` are what is said of the character at `position`."""
        name = self.named(position)
        return Finding(rule, position, Text(f"{name.en} {en}", name.zh + zh))

    def fault(self, rule: str, position: int, en: str, zh: str) -> None:
        self.faults.append(self.finding(rule, position, en, zh))

    def remark(self, rule: str, position: int, en: str, zh: str) -> None:
        self.remarks.append(self.finding(rule, position, en, zh))

    def clash_at(self, position: int) -> tuple[Text, Text]:
        """The tone that a misfit has, and the one that its place asks for."""
        return TONE_NAMES[self.tones[position]], TONE_NAMES[self.pattern[position]]

    def wrong_tone(self, position: int) -> None:
        has, wanted = self.clash_at(position)
        self.fault(
            "平仄",
            position,
            f"is {has.en}, and stands where the tone must be {wanted.en}.",
            f"是{has.zh}声，此处应用{wanted.zh}声。",
        )

    def place_of(self, finding: Finding) -> tuple[int, int] | None:
        """Its line and column in the poem as given, from 1."""
        if finding.position is None:
            return None
        line, column = self.layout.locate(finding.position)
        return line + 1, column + 1

    def _plain(self, finding: Finding) -> dict[str, object]:
        line, column = self.place_of(finding) or (None, None)
        return {"line": line, "column": column, "rule": finding.rule, "message": finding.message.en}

    def as_dict(self) -> dict[str, object]:
        """For JSON."""
        record: dict[str, object] = {
            "lines": list(self.lines),
            "regulated": self.regulated,
            "faults": list(map(self._plain, self.faults)),
            "remarks": list(map(self._plain, self.remarks)),
            "form": self.name,
            "rhymes": self.rhymes,
            "tones": list(self.layout.split(self.tones)),
            "readings": self.readings,
            "pinyin": self.pinyin,
        }
        if self.verse.typed != self.lines:
            record["typed"] = list(self.verse.typed)
        return record
