import pytest

from poetry_core import check
from poetry_core.poem.clues import clues_for
from poetry_core.poem.record import Poem
from poetry_core.prosody.books import book
from poetry_core.prosody.checker import check_poem
from poetry_core.prosody.senses import READING_CLUES, labelled_senses, polyphones, senses_of

BURDEN = ("独上最高峰", "行囊日渐重", "白云生远岫", "落月照孤松")


def test_the_sense_decides_the_tone():
    verdict = check(BURDEN)
    assert {fault.position for fault in verdict.faults} == {9}
    assert "zhòng (heavy" in verdict.faults[0].message.en
    assert check((BURDEN[0], "云山几万重", *BURDEN[2:])).regulated


def test_the_sense_decides_the_rhyme():
    poem = "春水满池塘，{}。落花风里舞，归燕雨中忙。"
    assert [fault.rule for fault in check(poem.format("幽人独自行")).faults] == ["出韵"]
    assert check(poem.format("离人泪两行")).regulated


def test_the_poet_may_choose_another_reading():
    (other,) = check(BURDEN).alternatives(9)
    assert (other.pinyin, other.tone, other.meaning.zh) == ("chóng", "平", "重叠，再")
    verdict = check_poem(Poem(BURDEN), chosen=[(9, other.name)])
    assert verdict.regulated and verdict.pinyin[1][4] == "chóng"
    assert check_poem(Poem(BURDEN), chosen=[(9, "平")]).regulated


@pytest.mark.parametrize("character", "看听望")
def test_readings_of_one_meaning_both_pass(character):
    level, oblique = check(f"欲{character}千里目"), check(f"更{character}一层楼")
    assert level.regulated and oblique.regulated and not level.remarks + oblique.remarks
    assert (level.readings[0][1], oblique.readings[0][1]) == ("平", "仄")


def test_a_reading_of_the_same_meaning_keeps_todays_pinyin_unless_it_is_chosen():
    poem = Poem(("近听水无声",))
    verdict = check_poem(poem)
    assert (verdict.readings[0][1], verdict.pinyin[0][1]) == ("仄", "tīng")
    assert "tìng" in [sound.name for sound in verdict.alternatives(1)]
    assert check_poem(poem, chosen=[(1, "tìng")]).pinyin[0][1] == "tìng"


def test_mandarin_has_only_todays_readings():
    assert check("遥看入海流").regulated and not check("遥看入海流", book="xinyun").regulated
    verdict = check("不知秋思落谁家", book="xinyun")
    assert (verdict.readings[0][3], verdict.pinyin[0][3]) == ("平", "sī")


@pytest.mark.parametrize("line", ["归来泪几重", "青山又一重", "门深锁九重"])
def test_a_number_before_it_counts_layers(line):
    assert check(line).pinyin[0][-1] == "chóng"


def test_old_style_verse_is_read_by_its_rhymes():
    def last_sound(first_rhyme):
        return check(
            f"青青园中葵，朝露待日{first_rhyme}。人生天地间，此意安可忘。我行殊未已，何日复归{first_rhyme}。"
        ).readings[3][-1]

    assert (last_sound("光"), last_sound("上")) == ("平", "仄")


def test_the_typed_form_settles_the_reading():
    def pinyin(typed):
        return check_poem(Poem(("花发",), typed=(typed,))).pinyin[0][1]

    assert (pinyin("花發"), pinyin("花髮")) == ("fā", "fà")


@pytest.mark.parametrize(
    ("line", "column", "pinyin"),
    [
        ("朝辞白帝彩云间", 0, "zhāo"),
        ("南朝四百八十寺", 1, "cháo"),
        ("一行白鹭上青天", 1, "háng"),
        ("儿童相见不相识", 5, "xiāng"),
        ("丞相祠堂何处寻", 1, "xiàng"),
        ("夜泊秦淮近酒家", 1, "bó"),
        ("浅草才能没马蹄", 4, "mò"),
        ("露似真珠月似弓", 5, "sì"),
        ("千里江陵一日还", 6, "huán"),
        ("草长莺飞二月天", 1, "zhǎng"),
        ("高堂明镜悲白发", 6, "fà"),
        ("会当凌绝顶", 0, "huì"),
        ("白日依山尽", 4, "jìn"),
        ("风吹草低见牛羊", 4, "xiàn"),
        ("千载谁堪伯仲间", 1, "zǎi"),
        ("脉脉不得语", 1, "mò"),
        ("燕然未勒归无计", 3, "lè"),
        ("乘兴轻舟无近远", 0, "chéng"),
        ("旧时王谢堂前燕", 2, "wáng"),
        ("白了少年头", 2, "shào"),
        ("青鸟殷勤为探看", 2, "yīn"),
        ("长河一日□", 4, ""),
    ],
)
def test_pinyin_follows_the_sense(line, column, pinyin):
    assert check_poem(Poem((line,))).pinyin[0][column] == pinyin


def test_the_tables_were_built_from_these_senses():
    for character in polyphones():
        names = [sense.name for sense in senses_of(character)]
        assert list(clues_for(READING_CLUES, character)) == names
    for character, senses in labelled_senses().items():
        groups = {reading.group[-1] for reading in book("pingshui").readings(character)}
        assert groups == {group for sense in senses for group in sense.groups}
        assert len(senses) == 1 or character in polyphones()
        assert all(len(word) == 1 or character in word for sense in senses for word in sense.words)
