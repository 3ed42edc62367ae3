import re

import pytest

from poetry_core.poem.glosses import GLOSSES, characters_for, gloss, token_for
from poetry_core.text import InputError
from scripts.build_glosses import senses_of, shorten


@pytest.mark.parametrize(
    ("english", "character"),
    [
        ("moon", "月"),
        (" The Moon ", "月"),
        ("mountains", "山"),
        ("wild geese", "雁"),
        ("goose", "鹅"),
        ("leaves", "叶"),
        ("butterflies", "蝶"),
        ("to fly", "飞"),
        ("grass", "草"),
        ("horses", "马"),
    ],
)
def test_an_english_word_finds_its_commonest_character(english, character):
    assert characters_for(english)[0] == character


def test_a_simplified_character_has_the_sense_that_verse_gives_it():
    assert gloss("后") == gloss("後") and "after" in gloss("后")
    assert "leave" in gloss("离") and gloss("□") == gloss("") == ""


def test_nearly_all_that_the_shipped_model_writes_is_glossed(shipped):
    glossed = [False, *(bool(gloss(c)) for c in shipped.vocabulary.characters)]
    assert shipped.frequencies[glossed].sum() > 0.998


def test_no_gloss_is_dictionary_apparatus():
    table = GLOSSES.read_text(encoding="utf-8")
    assert not re.findall(r"U\+|surname|radical|same as|variant|Cant\.|[()#]", table)


@pytest.mark.parametrize(
    ("definition", "short"),
    [
        ("horse; surname; Kangxi radical 187", "horse"),
        ("to peck; (Cant.) to slander", "peck"),
        ("(same as U+7A97 窗) a window", "window"),
        ("variant of 鬣 U+9B23, a mane", "mane"),
        ("go; walk; move, travel, tour; circulate", "go; walk; move, travel"),
    ],
)
def test_a_definition_is_cut_to_its_first_senses(definition, short):
    assert shorten(senses_of(definition)) == short


def test_a_token_is_itself_or_the_commonest_known_character_for_it():
    assert token_for("moon", {"月", "蟾"}) == "月" and token_for("moon", {"蟾"}) == "蟾"
    assert token_for("風", set()) == "风" and token_for("moon", {"moon", "月"}) == "moon"
    with pytest.raises(InputError, match="No character"):
        token_for("moon", {"山"})
