"""The cards that could take the selection's place: characters, words, and parallel words."""

from markupsafe import Markup

from poetry_core.poem.record import LOST
from poetry_core.text import Text
from poetry_core.ui.desk.sheet import Sheet
from poetry_core.ui.markup import Child, button, fold, hint, html, meter, notice, tag
from poetry_core.ui.meanings import first_sense
from poetry_core.writing.parallels import LONGEST_WORD, Parallel, parallels
from poetry_core.writing.revision import Choice, Choices
from poetry_core.writing.rewording import Replacements
from poetry_core.writing.spans import Opening

_SIFTED, _SHOWN = 30, 12  # parallel words, before and after those that break a rule are left out
_BEYOND_MENDING = Text(
    "Nothing put here alone mends this place. Select more, or lock the lines that you like and rewrite the rest.",
    "只换这里改不好。可以多选几个字，或锁住满意的句子，重写其余。",
)


def _face(word: str, *figures: Child) -> Markup:
    meaning = " · ".join(filter(None, map(first_sense, word)))
    return html(tag("b", word), tag("small.gloss.en", meaning), figures)


def _uses(count: int | None) -> Markup | None:
    return None if count is None else tag("small.uses", f"×{count:,}")


def _character(sheet: Sheet, choice: Choice, top: float, is_present: bool = False) -> Markup:
    share = f"{choice.share:.0%}" if choice.share >= 0.005 else "<1%"
    figures = meter(choice.share / top), tag("small", share)
    scores = Text(
        f"log probability from the text before: {choice.before:.1f}; change in the text after: {choice.after:+.1f}",
        f"据上文的对数概率 {choice.before:.1f}；下文的变化 {choice.after:+.1f}",
    )
    if is_present:  # choosing it again changes nothing, and closes the choices
        span = sheet.desk.span
        face = _face(sheet.shown(span), figures)
        return button(face, "select", span.start, "choice.present", title=scores)
    face = _face(sheet.spelled(choice.character), figures)
    return button(face, "put", choice.character, "choice", title=scores)


def show_choices(sheet: Sheet, choices: Choices) -> Markup:
    top = max(choice.share for choice in (choices.present, *choices.others))
    present = _character(sheet, choices.present, top, is_present=True)
    others = [_character(sheet, other, top) for other in choices.others]
    warning = None if choices.mends else notice(_BEYOND_MENDING)
    return html(warning, tag("div.cards", present, others))


def _word(sheet: Sheet, word: str, uses: int | None) -> Markup:
    return button(_face(sheet.spelled(word), _uses(uses)), "put", word, "choice.word")


def show_words(sheet: Sheet, offers: Replacements) -> Markup:
    face = _face(sheet.shown(sheet.desk.span), _uses(offers.present.uses))
    present = button(face, "select", sheet.desk.selected or 0, "choice.word.present")
    others = [_word(sheet, other.word, other.uses) for other in offers.others]
    warning = None if offers.mends else notice(_BEYOND_MENDING)
    if not others:
        warning = notice(Text("No other word was found that fits here.", "没有找到别的合适的词。"))
    return html(warning, tag("div.cards", present, others))


def _facing(sheet: Sheet) -> str:
    """The word across the couplet from the selection, if its line has a partner."""
    form, span = sheet.verdict.form, sheet.desk.span
    line, column = form.locate(span.start)
    for pair in form.parallel:
        if line in pair:
            partner = form.positions(sum(pair) - line)
            return sheet.desk.draft.text[partner.start : partner.stop][column : column + len(span)]
    return ""


def _answers(sheet: Sheet, facing: str) -> Markup | None:
    """Words that answer the facing one, and keep the rules in the selection's place."""
    opening = Opening(sheet.desk.draft, sheet.desk.span)
    present = opening.word_in(sheet.desk.draft.text)
    cards: list[Markup] = []
    for found in parallels(facing, _SIFTED):
        if len(cards) < _SHOWN and found.word != present and opening.faults_left(found.word) == 0:
            cards.append(_word(sheet, found.word, found.uses))
    shown = sheet.spelled(facing)
    about = hint(f"To put here, facing {shown}:", f"可换在此处，与“{shown}”相对：")
    return html(about, tag("div.cards", cards)) if cards else None


def _partner(sheet: Sheet, found: Parallel) -> Markup:
    paired = Text(f"paired {found.paired}", f"对过 {found.paired} 次")
    face = _face(
        sheet.spelled(found.word), _uses(found.uses), tag("small", paired) if found.paired else None
    )
    return button(face, "look-up", found.word, "choice.word")


def show_parallels(sheet: Sheet) -> Markup | None:
    span = sheet.desk.span
    word, facing = sheet.desk.draft.text[span.start : span.stop], _facing(sheet)
    if len(word) > LONGEST_WORD or LOST in word + facing:
        return None
    answers = _answers(sheet, facing) if len(facing) == len(word) else None
    cards = [_partner(sheet, found) for found in parallels(word)]
    if not (answers or cards):
        return None
    shown = sheet.shown(span)
    about = hint(
        f"Words that poets set against {shown}. Click one for its precedents.",
        f"可与“{shown}”相对的词，点一下看用例。",
    )
    partners = html(about, tag("div.cards", cards)) if cards else None
    return fold("parallels", Text("Parallel words (对仗)", "对仗词"), answers, partners)
