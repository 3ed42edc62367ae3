import pytest
from hypothesis import given
from hypothesis import strategies as st

from poetry_core.poem.script import as_typed, simplified, traditional, typed


@pytest.mark.parametrize(
    "line",
    ["蠟炬成灰淚始乾", "繫舟楊柳岸", "白髮三千丈", "春來發幾枝", "千里江陵一日還", "夢裏不知身是客",
     "萬里長征人未還", "北斗七星高", "夜半鐘聲到客船", "床前明月光", "余心之所善", "白雲千載空悠悠",
     "五十弦翻塞外聲", "落月滿屋梁", "花徑不曾緣客掃", "曉看紅濕處"],
)  # fmt: skip
def test_a_merged_character_is_spelled_by_its_neighbours(line):
    assert traditional(simplified(line)) == line


@given(st.text("发干里云斗系余床乾坤，。 a□\n", max_size=12))
def test_conversion_goes_character_for_character(text):
    converted = traditional(text)
    assert len(converted) == len(text)
    assert all(new == old for new, old in zip(converted, text, strict=True) if old in "，。 a□\n")


def test_what_was_typed_has_two_forms():
    assert (as_typed(" 郭珮\u200b琪 "), typed(" 郭珮\u200b琪 ")) == ("郭珮琪", "郭佩琪")
