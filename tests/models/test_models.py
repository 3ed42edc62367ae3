import json
import math
from dataclasses import replace
from operator import itemgetter

import pytest
import torch
from conftest import KINDS, patchwork
from hypothesis import given
from hypothesis import strategies as st
from safetensors import safe_open
from safetensors.torch import load_file, save_file

from poetry_core import InputError, write
from poetry_core.modelfile.file import load_model, save_model
from poetry_core.modelfile.fingerprint import find_copies, make_fingerprint
from poetry_core.modelfile.trace import gradient_by_distance, trace
from poetry_core.models.batch import Prompt, announce, make_batch, make_hints
from poetry_core.models.build import count_parameters
from poetry_core.models.config import LONGEST, SOUNDS, NetworkConfig
from poetry_core.models.cores import Transformer
from poetry_core.models.places import PLACES, chunks, layout_of
from poetry_core.paths import SHIPPED_MODEL
from poetry_core.prosody.books import rhyme_numbers, sound_of
from poetry_core.training.softmax import Sampler
from poetry_core.writing.decoder import Hypotheses

RAGGED = ("昨夜雨", "风急天高猿啸", "月", "千里千里", "黄河入海流")


def hinted(model, poems):
    batch = make_batch(poems, model.vocabulary)
    prompts = [Prompt("登山", ("黄河", "月"), "sad"), Prompt("风雨")]
    hints = make_hints(prompts, torch.zeros_like(batch.tokens), model.vocabulary)
    return batch._replace(hints=hints) if model.config.guided else batch


@pytest.fixture(params=[*KINDS, "shipped"])
def model(request, trained, shipped):
    return trained.get(request.param, shipped)


@torch.no_grad()
def test_stepwise_logits_equal_whole_sequence_logits(model, starter):
    batch = hinted(model, [starter[0].lines, RAGGED])
    network, whole = model.network, model.network(batch)
    state = network.start(batch)
    for position in range(20):
        if position == 9:  # the poems change places, and one is doubled
            rows = torch.tensor([1, 0, 1])
            batch, whole, state = (
                batch.map(itemgetter(rows)),
                whole[rows],
                network.select(state, rows),
            )
        logits, state = network.step(batch, position, state)
        torch.testing.assert_close(logits, whole[:, position], atol=1e-3, rtol=1e-3)


@torch.no_grad()
@pytest.mark.parametrize("cut", [0, 4, 9, 13, 19])
def test_later_characters_never_affect_earlier_ones(model, starter, cut):
    batch = hinted(model, [starter[0].lines, RAGGED])
    tokens = batch.tokens.clone()
    tokens[:, cut:] = tokens[:, cut:].flip(0) + 1
    before, after = model.network(batch), model.network(batch._replace(tokens=tokens))
    torch.testing.assert_close(before[:, : cut + 1], after[:, : cut + 1])
    assert cut == 19 or not torch.allclose(before, after)


@torch.no_grad()
@pytest.mark.parametrize("kind", ["guided", "titled", "bare"])
def test_a_shortlist_scores_as_the_whole_vocabulary_does(trained, starter, kind):
    model = trained[kind]
    batch, network = hinted(model, [starter[0].lines, RAGGED]), model.network
    shortlist = Sampler(model.frequencies, 40).shortlist(batch)
    short = network(shortlist.renumber(batch), shortlist.narrow(network.characters()))
    whole = network(batch)[..., shortlist.tokens]
    assert len(shortlist.tokens.unique()) < model.vocabulary.size / 4
    torch.testing.assert_close(short, whole + shortlist.correction, atol=1e-3, rtol=1e-3)


def test_the_ngram_equals_kneser_ney_worked_with_dictionaries(trained, starter):
    model = trained["ngram"]
    size, network = model.vocabulary.size, model.network
    trigrams = {
        (k // size**2, k // size % size, k % size): n
        for k, n in zip(network.trigrams.tolist(), network.counts.tolist(), strict=True)
    }
    bigrams = {
        key[1:]: sum(other[1:] == key[1:] for other in trigrams)
        for key in trigrams
        if key[1] == model.vocabulary.id("山")
    }
    ids = tuple(map(model.vocabulary.id, "依山尽"))
    chance = float(network.unigram[ids[2]])
    for table, key, discount in zip(
        (bigrams, trigrams),
        (ids[1:], ids),
        (network.after_one.discount, network.after_two.discount),
        strict=True,
    ):
        seen = [n for other, n in table.items() if other[:-1] == key[:-1]]
        chance = (max(table.get(key, 0) - discount, 0) + discount * len(seen) * chance) / sum(seen)
    assert model.score([starter[0].lines])[0][4] == pytest.approx(math.log(chance), abs=1e-4)


def test_the_parameter_count_is_exact(model):
    assert count_parameters(model.config, model.vocabulary.size) == sum(
        p.numel() for p in model.network.parameters()
    )


def test_scores_cover_long_poems_and_mark_unknown_characters(model):
    long, odd = model.score([["白日依山尽"] * 99, ["白日𠀀□尽", "黄河入海流"]])
    assert len(long) == 495 and all(value < 0 for value in long)
    assert [value is None for value in odd] == [False, False, True, True] + [False] * 6


@given(st.lists(st.integers(1, 200), min_size=1, max_size=30))
def test_any_shape_is_chunked_whole_and_has_places(shape):
    pieces = chunks(["月" * size for size in shape])
    sizes = [len("".join(piece)) for piece in pieces]
    assert sum(sizes) == sum(shape) and max(sizes) <= LONGEST
    assert layout_of([tuple(map(len, piece)) for piece in pieces]).rows.max() < PLACES


def test_announcing_fixed_characters():
    ahead, distance = announce(torch.tensor([[7, 0, 8, 0, 0, 9]]))
    assert (ahead.tolist(), distance.tolist()) == ([[8, 8, 9, 9, 9, 0]], [[2, 1, 3, 2, 1, 0]])


def test_the_fingerprint_finds_every_line_and_few_others(starter):
    lines, others = (
        {line for poem in patchwork(starter, 2000, seed) for line in poem.lines} for seed in (0, 1)
    )
    prints = [make_fingerprint(list(lines))]
    assert (
        all(find_copies(prints, list(lines)))
        and sum(find_copies(prints, list(others - lines))) <= 2
    )


def test_a_saved_model_comes_back_whole(model, starter, tmp_path):
    save_model(model, tmp_path / "m")
    again = load_model(tmp_path / "m")
    assert (again.config, again.vocabulary.characters, again.openings) == (
        model.config,
        model.vocabulary.characters,
        model.openings,
    )
    assert [run.points for run in again.runs] == [run.points for run in model.runs]
    assert again.score([starter[0].lines])[0] == pytest.approx(
        model.score([starter[0].lines])[0], abs=0.02
    )


def test_format_1_files_keep_their_meaning():
    """The tiny models are format 1. If these figures move, files that users saved have changed too."""
    lines = ["白日依山尽", "黄河入海流", "欲穷千里目", "更上一层楼"]
    losses = [
        load_model(SHIPPED_MODEL.with_stem(f"tiny-{arch}")).loss([lines])
        for arch in ("rnn", "lstm", "transformer")
    ]
    assert losses == pytest.approx([4.1038, 3.9523, 4.2467], abs=1e-3)
    model = load_model(SHIPPED_MODEL.with_stem("tiny-lstm"))
    assert model.copies(["白日依山尽", "白日依山歇"]) == [True, False]
    assert len(rhyme_numbers()) + 1 == SOUNDS
    assert [
        tuple(model.network.sounds[model.vocabulary.id(c)].tolist()) for c in "东秋雨月"
    ] == list(map(sound_of, "东秋雨月"))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (
            lambda header, tensors: header["config"].update(hidden=2048, layers=12),
            "claims more weights",
        ),
        (lambda header, tensors: header["config"].update(hidden=10**9), "damaged"),
        (lambda header, tensors: header.update(format_version=99), "newer"),
        (lambda header, tensors: header.update(vocabulary="<script>"), "bad vocabulary"),
        (lambda header, tensors: header.update(runs=[{"points": 3}]), "damaged"),
        (
            lambda header, tensors: header["runs"][0]["points"][0].update(seconds=math.inf),
            "damaged",
        ),
        (lambda header, tensors: tensors["network.bias"].fill_(math.nan), "not a number"),
        (lambda header, tensors: tensors["network.sounds"].fill_(999), "bad rhyme"),
        (lambda header, tensors: tensors.pop("counts"), "damaged"),
    ],
)
def test_a_file_is_not_taken_at_its_word(trained, tmp_path, change, cause):
    save_model(trained["lstm"], tmp_path / "m")
    with safe_open(tmp_path / "m", "pt") as file:
        header = json.loads(file.metadata()["tuiqiao"])
    tensors = load_file(tmp_path / "m")
    change(header, tensors)
    save_file(tensors, tmp_path / "bad", {"tuiqiao": json.dumps(header)})
    with pytest.raises(InputError, match=cause):
        load_model(tmp_path / "bad")


def test_a_cut_file_is_refused_and_a_failed_save_loses_nothing(trained, tmp_path, monkeypatch):
    save_model(trained["lstm"], tmp_path / "m")
    good = (tmp_path / "m").read_bytes()
    (tmp_path / "cut").write_bytes(good[:-9])
    with pytest.raises(InputError, match="damaged"):
        load_model(tmp_path / "cut")

    def full_disk(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(OSError, match="space"):
        save_model(replace(trained["gru"]), tmp_path / "m")
    assert (tmp_path / "m").read_bytes() == good and sorted(
        path.name for path in tmp_path.iterdir()
    ) == ["cut", "m"]
    assert write(load_model(tmp_path / "m"))[0].lines


@torch.no_grad()
@pytest.mark.parametrize("kind", ["rnn", "gru", "lstm", "textbook"])
def test_traced_states_equal_what_torch_computes(trained, kind):
    model, text, heard = trained[kind], "白日依山尽，黄河入", []
    seen = trace(model, text)
    with model.network.core.register_forward_hook(lambda _, inputs, outputs: heard.append(outputs)):
        poem = Hypotheses(model, (5,) * 4, dict(enumerate("白日依山尽黄河入")))
        poem.read_to(8)
    hidden = torch.cat([hidden[0] for hidden, _ in heard])
    torch.testing.assert_close(seen.layers[-1]["hidden"], hidden, atol=1e-4, rtol=1e-4)
    if model.config.arch == "lstm":
        _, (_, cell) = heard[-1]
        torch.testing.assert_close(seen.layers[-1]["cell"][-1], cell[-1, 0], atol=1e-4, rtol=1e-4)
    assert seen.read[-1] + seen.targets[-1] == "河入"


@torch.no_grad()
def test_traced_attention_equals_what_torch_computes(trained):
    seen, core = (
        trace(trained["transformer"], "白日依山尽，黄河入"),
        trained["transformer"].network.core,
    )
    block = core.blocks[1]
    together = block.queries_keys_values(block.attention_norm(seen.layers[0]["hidden"][None]))
    queries, keys, values = together.unflatten(2, (3, block.heads, -1)).permute(2, 0, 3, 1, 4)
    fused = torch.nn.functional.scaled_dot_product_attention(queries, keys, values, is_causal=True)
    torch.testing.assert_close(
        seen.layers[1]["attention"] @ values[0], fused[0], atol=1e-5, rtol=1e-4
    )
    torch.testing.assert_close(core.norm(seen.layers[1]["hidden"]), core(seen.inputs[None])[0][0])


def test_gradients_reach_further_in_the_lstm_than_the_rnn(starter):
    poems = [poem.lines for poem in starter if poem.form == "七律"]
    rnn, lstm = (
        gradient_by_distance(load_model(SHIPPED_MODEL.with_stem(f"tiny-{arch}")), poems)
        for arch in ("rnn", "lstm")
    )
    assert rnn[0] == lstm[0] == 1 and lstm[30] > 10 * rnn[30]


def test_a_transformer_reads_past_its_table_of_positions():
    core = Transformer(NetworkConfig("transformer", embedding=16, hidden=16))
    torch.nn.init.normal_(core.positions)
    inputs = torch.randn(1, LONGEST + 20, 16)
    whole, _ = core(inputs)
    _, state = core(inputs[:, :-1])
    last, _ = core(inputs[:, -1:], state)
    assert torch.allclose(last[:, 0], whole[:, -1], atol=1e-5)


def test_reading_ahead_at_once_scores_as_the_whole_poem_does(model, starter):
    poem = starter[0]
    reading = Hypotheses(model, poem.shape, dict(enumerate(poem.text)))
    reading.read_to(6)
    reading.outlook()
    reading.read_to(len(poem.text))
    whole = model.logprobs(make_batch([poem.lines], model.vocabulary))
    torch.testing.assert_close(reading.logprobs, whole, atol=1e-3, rtol=1e-3)
