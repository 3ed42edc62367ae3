import pytest

import poetry_core
from poetry_core.corpus import phrases
from poetry_core.poem.record import Poem
from poetry_core.prosody.books import book
from poetry_core.text import InputError
from poetry_core.writing.endings import endings
from poetry_core.writing.parallels import parallels
from poetry_core.writing.revision import Draft
from poetry_core.writing.rewording import _Rewording, replacements, rhyme_words
from poetry_core.writing.spans import Opening

TOWER = Draft(Poem(("白日依山尽", "黄河入海流", "欲穷千里目", "更上一层楼")))
MOORING = Draft(Poem(("月落乌啼霜满天", "江枫渔火对愁眠", "姑苏城外寒山寺", "夜半钟声到客船")))


def offered(draft, span, found):
    assert found.others
    return [Opening(draft, span).filled(other.word) for other in found.others]


@pytest.mark.parametrize("span", [range(2), range(7, 10), range(10, 15), range(18, 20)])
def test_replacements_keep_the_rules_and_the_rest_of_the_poem(shipped, span):
    found = replacements(shipped, TOWER, span)
    words = {other.word for other in found.others}
    assert len(words) == 12 and found.present.word not in words and found.mends
    for draft in offered(TOWER, span, found):
        assert draft.verdict().regulated
        assert all(draft.text[at] == TOWER.text[at] for at in range(20) if at not in span)


def test_words_are_weighed_by_the_text_on_both_sides(shipped):
    def gain(*lines):
        merits = _Rewording(shipped, Opening(Draft(Poem(lines), "off"), range(5, 7)))._merits
        present, other = merits(["黄河", "春风"])
        return other - present

    assert gain("白日依山尽", "黄河入海流") < gain("白日依山尽", "黄河吹柳絮")


def test_a_fault_in_the_span_is_mended_and_one_elsewhere_is_no_obstacle(shipped):
    faulty = Draft(Poem((*TOWER.lines[:3], "更上一层台")))
    span = range(18, 20)
    for draft in offered(faulty, span, replacements(shipped, faulty, span)):
        assert draft.verdict().regulated
    for draft in offered(faulty, range(2), replacements(shipped, faulty, range(2))):
        assert len(draft.verdict().faults) == len(faulty.verdict().faults) == 1


def test_locked_and_typed_characters_are_kept(shipped):
    draft = Draft(TOWER.poem.shown_as(("白日依山盡", *TOWER.lines[1:])))
    found = replacements(shipped, draft, range(5), locked={0, 4})
    assert {(other.word[0], other.word[4]) for other in found.others} == {("白", "尽")}
    filled = Opening(draft, range(5), locked={4}).filled("紅日依山尽").poem
    assert (filled.shown[0], filled.lines[0]) == ("紅日依山盡", "红日依山尽")


def test_a_repeated_line_changes_with_its_twin(shipped):
    draft = Draft(poetry_core.write(shipped, form="如梦令", seed=0)[0].poem)
    span = range(25, 27)
    for changed in offered(draft, span, replacements(shipped, draft, span)):
        assert changed.lines[4] == changed.lines[5] != draft.lines[4]


@pytest.mark.parametrize("kind", ["lstm", "ngram", "titled"])
def test_any_model_rewords_a_poem_of_no_known_form(trained, kind):
    draft = Draft(Poem(("地铁穿城去", "明月照我还家", "春风")))
    found = replacements(trained[kind], draft, range(5, 7))
    assert found.others and all(len(other.word) == 2 for other in found.others)


@pytest.mark.parametrize("line", [0, 3])
def test_rhyme_words_rhyme_and_are_real_endings(shipped, line):
    found = rhyme_words(shipped, MOORING, line)
    assert len(found.others) >= 6
    for other in found.others:
        assert other.uses == phrases.count(other.word, phrases.Use.ENDING) > 0
        assert other.word[-1] in book("pingshui").mates(book("pingshui").find("眠")[0])


@pytest.mark.parametrize("span", [range(0), range(4, 6), range(19, 21), range(-1, 1)])
def test_a_span_must_lie_in_one_line(shipped, span):
    with pytest.raises(InputError, match="one line"):
        replacements(shipped, TOWER, span)


def test_a_lost_character_and_a_line_of_one_character_get_offers(shipped):
    lost = Draft(Poem(("白日依□尽", *TOWER.lines[1:])))
    for draft in offered(lost, range(2, 4), replacements(shipped, lost, range(2, 4))):
        assert draft.verdict().regulated
    song = Draft(Poem(("天", "休使圆蟾照客眠", "人何在", "桂影自婵娟")), "off")
    assert {len(other.word) for other in rhyme_words(shipped, song, 0).others} == {1}


def test_with_rhyme_only_an_oblique_rhyme_is_no_fault(shipped):
    draft = Draft(Poem(("春眠不觉晓", "处处闻啼鸟", "夜来风雨声", "花落知多少")), "rhyme")
    assert rhyme_words(shipped, draft, 1).mends


def test_a_couplet_is_reworded_under_its_own_rules(shipped):
    couplet = Draft(Poem(("海内存知己", "天涯若比邻"), tune="对联"))
    drafts = offered(couplet, range(5, 10), replacements(shipped, couplet, range(5, 10)))
    assert Opening(couplet, range(5, 10)).rules().form.name == "对联"
    assert all(draft.verdict().regulated for draft in drafts)


def test_a_poets_reading_goes_with_the_character_that_it_was_for():
    draft = Draft(TOWER.poem, readings=((15, "one"), (18, "other")))
    assert Opening(draft, range(15, 17)).filled("独倚").readings == ((18, "other"),)


def test_a_lone_line_is_refused(shipped):
    with pytest.raises(InputError, match="two lines"):
        replacements(shipped, Draft(Poem(("明月松间照",))), range(2))


def test_a_rhymes_endings_are_listed_commonest_first():
    found = endings("樓", count=30)
    assert found == endings("十一尤", count=30) and "扁舟" in dict(found)
    assert [uses for _, uses in found] == sorted(dict(found).values(), reverse=True)


def test_parallels_come_from_couplets_in_either_script():
    found = {other.word: other for other in parallels("明月")}
    assert 10 < found["清风"].paired < found["清风"].uses == phrases.count("清风")
    assert "明月" in [other.word for other in parallels("清風")]
    assert parallels("天")[0].word == "地"


def test_a_word_that_no_couplet_has_is_answered_a_character_at_a_time():
    found = parallels("电灯")
    assert len(found) == 12 and all(other.uses > other.paired == 0 for other in found)
    assert all(
        other.word[0] == other.word[1] for other in parallels("滚滚", 30) if not other.paired
    )
    assert parallels("咖啡") == []


@pytest.mark.parametrize("word", ["", "moon", "明 月", "明月清风"])
def test_what_is_not_a_word_is_refused(word):
    with pytest.raises(InputError):
        parallels(word)
