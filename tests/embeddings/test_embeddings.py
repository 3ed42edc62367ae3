import io
import zipfile

import numpy as np
import pytest
import torch
from sklearn.decomposition import PCA

from poetry_core import InputError
from poetry_core.embeddings import projection
from poetry_core.embeddings.lookup import look_up
from poetry_core.embeddings.routes import build_routes, co_occurrence, positive_pmi, prose_sentences
from poetry_core.embeddings.space import Space, cosines
from poetry_core.embeddings.thesaurus import path_similarity, paths
from poetry_core.paths import DATA
from poetry_core.prosody.books import book

SENTENCE = "自然语言是由文字构成的，而语言的含义是由单词构成的。即单词是含义的最小单位。因此为了让计算机理解自然语言，首先要让它理解单词含义。"


@pytest.fixture(scope="module")
def space(shipped):
    return Space.of(shipped)


def test_the_first_lesson():
    found = look_up(SENTENCE, stop_words="的 是 而 由 ， 。 、", dimensions=5, seed=42)
    assert (len(found.vocabulary), found.vocabulary[0]) == (17, "为了")
    assert found.vectors[0] == pytest.approx([1.927, 1.487, 0.901, -2.106, 0.678], abs=1e-3)
    torch.manual_seed(42)
    assert np.array_equal(found.vectors, torch.nn.Embedding(17, 5).weight.detach())
    assert look_up("寻寻觅觅的", by_word=False).vocabulary == ["寻", "觅"]
    with pytest.raises(InputError, match="at least one word"):
        look_up(" 的 ")


def test_cosines_equal_numpys_on_the_exported_vectors(space, tmp_path):
    (tmp_path / "v").write_text(space.as_word2vec(), encoding="utf-8")
    gensim = pytest.importorskip("gensim", reason="it has no wheel for Python 3.14")
    exported = gensim.models.KeyedVectors.load_word2vec_format(tmp_path / "v")
    for token, cosine in space.neighbours("月"):
        a, b = exported["月"], exported[token]
        assert cosine == pytest.approx(a @ b / np.linalg.norm(a) / np.linalg.norm(b), abs=1e-5)
    assert [near.token for near in space.analogy("春", "秋", "朝")] == [
        token for token, _ in exported.most_similar(["秋", "朝"], ["春"])
    ]
    with zipfile.ZipFile(io.BytesIO(space.as_projector())) as archive:
        assert np.allclose(np.loadtxt(archive.open("vectors.tsv")), exported.vectors, atol=1e-5)
        assert (
            archive.read("metadata.tsv").decode().splitlines()[1].split("\t")[0] == space.tokens[0]
        )


def test_the_meaning_map_is_linear_and_drops_the_tone(space, shipped):
    raw = Space.of(shipped, raw=True)
    inputs = np.c_[raw.vectors, np.ones(len(raw.tokens))]
    assert np.allclose(inputs @ np.linalg.lstsq(inputs, space.vectors)[0], space.vectors, atol=1e-3)
    assert np.array_equal(
        raw.vectors[raw.index["月"]], shipped.network.vectors()[shipped.vocabulary.id("月")]
    )

    def same_tone(vectors):
        tones = book("pingshui").tones
        return sum(
            tones(near.token, True) == tones(token, True)
            for token in raw.tokens[:100]
            for near in vectors.neighbours(token)
        )

    assert same_tone(space) < 0.9 * same_tone(raw)


def test_partners_and_unknown_tokens(space):
    assert "南" in [near.token for near in space.partners("北")]
    assert all(True in book("pingshui").tones(near.token) for near in space.partners("北"))
    with pytest.raises(InputError, match="no vector for 氢"):
        space.neighbours("氢")


def test_counts_and_ppmi_by_hand():
    together = co_occurrence(["甲乙丙", "甲乙"], "甲乙丙", 1)
    assert together.toarray().tolist() == [[0, 2, 0], [2, 0, 1], [0, 1, 0]]
    assert co_occurrence(["甲乙丙"], "甲乙丙", 2)[0, 2] == 1
    assert positive_pmi(together)[0, 1] == pytest.approx(np.log2(2 * 6 / (2 * 3)))


def test_every_route_finds_words_that_are_used_alike():
    prose = "".join(
        f"小明喜欢吃{fruit}。妈妈买了{fruit}。他开着{car}上班。{car}停在路边。"
        for fruit in ("苹果", "香蕉")
        for car in ("汽车", "卡车")
    )
    for space in build_routes(prose_sentences(prose * 50), by_word=True, window=2).spaces.values():
        assert space.neighbours("苹果", 1)[0].token == "香蕉"


def test_the_thesaurus():
    assert [path_similarity("江", other) for other in ("江", "河", "山", "月", "酒", "氢")] == [
        1,
        1 / 3,
        1 / 5,
        1 / 7,
        1 / 9,
        None,
    ]
    rows = (DATA / "thesaurus.txt").read_text(encoding="utf-8").splitlines()[1:]
    assert len(paths()) == sum(len(row.split()[-1]) for row in rows)


def test_pca_equals_scikit_learns(space):
    ours, theirs = (
        projection.pca(space.units[:300], 3),
        PCA(3, svd_solver="full").fit(space.units[:300]),
    )
    assert ours.explained == pytest.approx(theirs.explained_variance_ratio_, abs=1e-4)
    assert np.allclose(abs(ours.points), abs(theirs.transform(space.units[:300])), atol=1e-2)


@pytest.mark.parametrize(
    "vectors",
    [[[1, 2]], [[1, 2], [2, 1]], [[1, 2]] * 6, [[0, 0]] * 6, [[0, 0], *([n, 1] for n in range(6))]],
)
@pytest.mark.parametrize("dimensions", [2, 3])
def test_one_two_repeated_and_zero_vectors_all_plot(vectors, dimensions):
    space = Space(
        list("甲乙丙丁戊己庚"[: len(vectors)]), np.array(vectors, np.float32), [1] * len(vectors)
    )
    rows = range(len(vectors))
    for drawn in (
        projection.pca(space.units, dimensions),
        projection.tsne(space, rows, dimensions),
        projection.own_axes(space, rows, [("甲", "甲")] * dimensions),
    ):
        assert drawn.points.shape == (len(vectors), dimensions) and np.isfinite(drawn.points).all()
    assert np.isfinite(cosines(space.vectors)).all()


def test_own_axes_run_from_one_token_to_the_other(space):
    spring, autumn = projection.own_axes(
        space, space.rows("春秋"), [("春", "秋"), ("喜", "悲")]
    ).points
    assert spring[0] < 0 < autumn[0]


@pytest.mark.parametrize(
    ("text", "poles"),
    [
        ("春 秋，喜 悲，山 水", [("春", "秋"), ("喜", "悲")]),
        ("春天 秋天 喜 悲", [("春天", "秋天"), ("喜", "悲")]),
        ("春秋,喜悲", [("春", "秋"), ("喜", "悲")]),
    ],
)
def test_an_axis_runs_between_whole_words(text, poles):
    assert projection.poles_in(text, 2) == poles


def test_adding_a_token_to_a_map_moves_no_other():
    vectors = np.random.default_rng(0).normal(size=(30, 6)).astype(np.float32)
    alone = projection.pca(vectors[:20], 2).points
    assert np.allclose(projection.pca(vectors, 2, fitted=20).points[:20], alone, atol=1e-5)
