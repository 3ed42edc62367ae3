"""What appears under the poem once a character, a word or a line is selected."""

from markupsafe import Markup

from poetry_core.poem.glosses import gloss
from poetry_core.prosody.forms import TONE_NAMES
from poetry_core.prosody.pinyin import Sound
from poetry_core.text import Text
from poetry_core.ui.desk.actions import SELECTING
from poetry_core.ui.desk.offers import show_choices, show_parallels, show_words
from poetry_core.ui.desk.patterns import MARKS
from poetry_core.ui.desk.sheet import Sheet
from poetry_core.ui.markup import button, flag, hint, joined, pressed, tag
from poetry_core.ui.menus import label_of
from poetry_core.ui.visit import Visit

_WORD_LENGTHS = (2, 3)


def _words_around(position: int, line: range) -> list[range]:
    """Those that hold the position and are less than the line."""
    words = []
    for length in _WORD_LENGTHS:
        for start in range(position - length + 1, position + 1):
            if start in line and start + length <= line.stop and length < len(line):
                words.append(range(start, start + length))
    return words


def _extents(sheet: Sheet, position: int) -> Markup:
    """Chips that widen the selection. They need no dragging, so they serve on a phone."""
    desk, layout = sheet.desk, sheet.verdict.layout
    number = layout.locate(position)[0]
    line = layout.positions(number)
    shows_rhymes = bool(desk.phrase and desk.phrase.rhymes)

    def chip(label: Text | str, span: range) -> Markup:
        is_on = pressed(span == desk.span and not shows_rhymes)
        if len(span) == 1:
            return button(label, "select", position, aria_pressed=is_on)
        return button(label, "phrase", f"{span.start}-{span.stop}", aria_pressed=is_on)

    spans = [range(position, position + 1), *_words_around(position, line)]
    chips = [chip(sheet.shown(span), span) for span in spans]
    if len(line) > 1:
        chips.append(chip(Text("the line", "整句"), line))
    if len(line) > 1 and line[-1] in sheet.verdict.rhyme_at:
        label = Text("rhyme words", "韵脚词")
        chips.append(button(label, "rhyme-words", number, aria_pressed=pressed(shows_rhymes)))
    return tag("div.chips.extents", tag("span.hint", Text("Select:", "选取：")), chips)


def _described(sound: Sound, meaning: Text | str = "") -> Text:
    return joined(sound.pinyin, MARKS[sound.tone][1], sound.group, sound.meaning or meaning)


def _reading(sheet: Sheet, position: int) -> Markup:
    """The reading taken and, for a polyphone, the others to choose from."""
    verdict, character = sheet.verdict, sheet.shown(sheet.desk.span)
    taken, others = verdict.sound_at(position), verdict.alternatives(position)
    chips = [button(_described(sound), "read", sound.name) for sound in others]
    if position in dict(sheet.desk.draft.readings):
        chips.append(button(Text("Go by the context", "仍按上下文"), "read"))
    meaning = None if others or not gloss(character) else tag("span.en", " · ", gloss(character))
    return tag(
        "div.chips.reading",
        tag("span.taken", tag("b", character), " ", _described(taken), meaning),
        tag("span.hint", Text("or read it as:", "或改读：")) if others else None,
        chips,
    )


def _tone_wanted(sheet: Sheet, position: int) -> Text | None:
    """A line that breaks 粘 or 对 is scanned in its own wrong pattern, which is no guide."""
    verdict = sheet.verdict
    wanted = verdict.wanted_tone(position)
    is_misled = verdict.tones[position] == wanted and any(
        fault.position == position and fault.rule in ("失对", "失粘") for fault in verdict.faults
    )
    return TONE_NAMES.get(wanted) if sheet.desk.draft.rules == "strict" and not is_misled else None


def _about(sheet: Sheet, visit: Visit, position: int) -> Markup:
    desk, model = sheet.desk, label_of(visit.model_ref)
    about = [
        Text(
            f"Scored by {model.en}, with the text on both sides. The first is the present one.",
            f"由{model.zh}按上下文打分，第一个是现在用的。",
        )
    ]
    if desk.phrase and desk.phrase.rhymes:
        about.append(
            Text(" × counts Tang and Song lines that end so.", "× 是唐宋诗词以此收句的次数。")
        )
    elif desk.phrase and desk.phrase.offers.present.uses is not None:
        about.append(Text(" × counts uses by Tang and Song poets.", "× 是唐宋诗人用过的次数。"))
    elif not desk.phrase and (tone := _tone_wanted(sheet, position)):
        about.append(Text(f" This place is {tone.en}.", f"此处宜{tone.zh}。"))
    return tag("p.hint", about)


def _tools(sheet: Sheet) -> Markup:
    span, word = sheet.desk.span, sheet.shown(sheet.desk.span)
    is_locked = sheet.desk.locked.issuperset(span)
    own = tag(
        "label.own",
        Text("or your own, then Enter", "或自己填，回车"),
        tag("input", data_act="own", style=f"--length:{min(len(span), 9)}"),
    )
    return tag(
        "div.chips",
        button(Text("Unlock it", "解锁") if is_locked else Text("Lock it", "锁定"), "lock"),
        button(Text(f"Who wrote {word}?", f"“{word}”的用例"), "look-up", word),
        own,
    )


def show_selection(sheet: Sheet, visit: Visit) -> Markup:
    desk, position = sheet.desk, sheet.desk.selected
    if position is None:
        return hint(
            "Click a character to weigh it, its word or its line. Lock what you like; rewrite the rest.",
            "点任意一个字，推敲这个字、这个词或这一句；锁住喜欢的字句，其余重写。",
        )
    offers = None
    if desk.phrase:
        offers = show_words(sheet, desk.phrase.offers)
    elif desk.choices:
        offers = show_choices(sheet, desk.choices)
    return tag(
        "div.choices",
        _extents(sheet, position),
        None if desk.phrase else _reading(sheet, position),
        _about(sheet, visit, position),
        tag("div", offers, data_reveal=flag(visit.click.act in SELECTING)),
        _tools(sheet),
        show_parallels(sheet),
    )
