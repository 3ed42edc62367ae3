import pytest

import poetry_core
from poetry_core.modelfile.file import save_model
from poetry_core.poem.record import Poem
from poetry_core.writing.writer import before_and_after

THINGS = "地铁 快递 手机 咖啡 电梯 键盘 高铁 外卖 相机 药片".split()


@pytest.fixture(scope="module")
def own(starter):
    """Twenty quatrains, each of which opens on a modern thing."""
    quatrains = [poem for poem in starter if poem.form == "七绝"][:20]
    return [
        Poem((thing + poem.lines[0][2:], *poem.lines[1:]), title=thing)
        for thing, poem in zip(THINGS * 2, quatrains, strict=True)
    ]


@pytest.fixture(scope="module")
def tuned(shipped, own):
    return poetry_core.train(own, base=shipped, epochs=2)


def test_a_few_poems_always_change_the_model(shipped, tuned, own):
    run, lines = tuned.runs[-1], [poem.lines for poem in own]
    assert run.kept.step == run.points[-1].step > 0
    assert tuned.loss(lines) < shipped.loss(lines) - 0.1
    assert run.held_out_read == run.held_out_poems  # they are famous poems, slightly changed


def test_the_poets_subjects_come_back_and_no_line_is_copied(shipped, tuned, own, tmp_path):
    save_model(tuned, tmp_path / "m")
    written = poetry_core.write(tmp_path / "m", n=4, seed=0)
    assert all(poem.title in THINGS and poem.title in str(poem) for poem in written)
    taught = {line for poem in own for line in poem.lines}
    assert not taught & {line for poem in written for line in poem.lines}
    before, after = before_and_after(shipped, tuned)
    assert before.title not in THINGS and after.title in THINGS


def test_a_subject_that_the_rhyme_book_lacks_is_written_whole(tuned):
    assert all("咖啡" in str(poem) for poem in poetry_core.write(tuned, topic="咖啡", n=2, seed=0))


def test_the_poets_characters_are_favoured(tuned):
    lift, number = tuned.style.lift, tuned.vocabulary.id
    assert lift[number("铁")] > 1 > 0 > lift[number("吾")]
    assert set(THINGS) <= set(tuned.style.words)
