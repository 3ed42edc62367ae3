"""Fitting the weights that poetry_core/poem/clues.py reads: for each character, a logistic
regression on its two neighbours and its place in the line.

A neighbour's weight has two parts: its own, and one that follows from its embedding. The second
lets what 露重 and 霜重 teach carry over to a pair that no poem has.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import coo_matrix, csr_matrix, hstack
from scipy.special import softmax
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from poetry_core.poem.clues import PLACES, REACH, Context

# How far, in nats, each kind of weight is expected to stray from what was believed beforehand.
SPREAD = {"always": 3.0, "place": 1.0, "left": 1.7, "right": 1.7}
SHARED_SPREAD = 1.1  # the same, for the part that follows from an embedding
WEAKEST = 0.7  # nats; a neighbour that says less is left out, to keep the file small
EMBEDDED, DIMENSIONS = 2500, 64  # the commonest characters, and the size of their embeddings
SIDES = ("left", "right")

Feature = tuple[str, str | int]  # a kind in SPREAD, and the neighbour or the place
Weights = dict[Feature, np.ndarray]  # in nats, for each option
Embeddings = dict[str, np.ndarray]


class Use(NamedTuple):
    context: Context
    evidence: tuple[float, ...]  # for each option, how well it explains what was observed
    head_start: tuple[float, ...]  # nats that an option gets here for reasons not to be learned


def embed(lines: Sequence[str]) -> Embeddings:
    """Characters that have like neighbours get like vectors (positive PMI, then SVD)."""
    text = " ".join(lines)
    common = [character for character, _ in Counter(text).most_common(EMBEDDED)]
    number_of = {character: number for number, character in enumerate(common)}
    numbers = np.array([number_of.get(character, EMBEDDED) for character in text], np.int32)
    pairs = coo_matrix((np.ones(len(text) - 1), (numbers[:-1], numbers[1:]))).tocsr()
    counts = hstack([pairs, pairs.T]).toarray()[: len(common)]
    expected = np.outer(counts.sum(1), counts.sum(0)) / counts.sum()
    association = np.log((counts + 1) / (expected + 1)).clip(min=0)
    directions, sizes, _ = randomized_svd(normalize(association), DIMENSIONS, random_state=0)
    vectors = directions * np.sqrt(sizes)
    embeddings = dict(zip(common, normalize(vectors - vectors.mean(0)), strict=True))
    del embeddings[" "]
    return embeddings


def _features(context: Context) -> dict[Feature, float]:
    left_reach, right_reach = REACH[context.place]
    features = {("always", ""): 1.0, ("place", context.place): 1.0}
    if context.left:
        features["left", context.left] = left_reach / 2
    if context.right:
        features["right", context.right] = right_reach / 2
    return features


def _design(uses: Counter[Use], numbers: dict[Feature, int]) -> csr_matrix:
    """[uses, features]. Features that are new are added to `numbers`."""
    rows, columns, values = [], [], []
    for row, use in enumerate(uses):
        for feature, value in _features(use.context).items():
            rows.append(row)
            columns.append(numbers.setdefault(feature, len(numbers)))
            values.append(value)
    return csr_matrix((values, (rows, columns)), shape=(len(uses), len(numbers)))


def _kinship(features: list[Feature], embeddings: Embeddings) -> np.ndarray:
    """[features, 2 × dimensions]: a neighbour's embedding, in the half for its side."""
    kinship = np.zeros((len(features), len(SIDES), DIMENSIONS))
    for number, (kind, neighbour) in enumerate(features):
        if kind in SIDES and neighbour in embeddings:
            kinship[number, SIDES.index(kind)] = embeddings[neighbour]
    return SHARED_SPREAD * kinship.reshape(len(features), -1)


def fit(uses: Counter[Use], beliefs: Weights, embeddings: Embeddings) -> Weights:
    """`beliefs` are the weights before any use."""
    if not uses:
        return beliefs
    embedded = [(side, neighbour) for side in SIDES for neighbour in embeddings]
    numbers = {feature: n for n, feature in enumerate(dict.fromkeys([*beliefs, *embedded]))}
    design = _design(uses, numbers)
    kinship = _kinship(list(numbers), embeddings)
    counts = np.array(list(uses.values()))[:, None]
    evidence = np.array([use.evidence for use in uses])
    head_start = np.array([use.head_start for use in uses])
    options = evidence.shape[1]
    believed = np.array([beliefs.get(feature, np.zeros(options)) for feature in numbers])
    spread = np.array([SPREAD[kind] for kind, _ in numbers])[:, None]

    def weights_of(flat: np.ndarray) -> np.ndarray:
        own, shared = np.split(flat.reshape(-1, options), [len(numbers)])
        return believed + spread * own + kinship @ shared

    def loss_and_gradient(flat: np.ndarray) -> tuple[float, np.ndarray]:
        before = softmax(design @ weights_of(flat) + head_start, axis=1)
        likelihood = (before * evidence).sum(1, keepdims=True) + 1e-12
        after = before * evidence / likelihood
        loss = (flat**2).sum() / 2 - (counts * np.log(likelihood)).sum()
        slope = design.T @ (counts * (before - after))
        return loss, flat + np.vstack([spread * slope, kinship.T @ slope]).ravel()

    start = np.zeros((len(numbers) + kinship.shape[1]) * options)
    best = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options={"maxiter": 60})
    return dict(zip(numbers, weights_of(best.x), strict=True))


def _neighbours_cell(weights: dict[Feature, float], side: str) -> str:
    by_weight = defaultdict(list)
    for (kind, neighbour), nats in weights.items():
        if kind == side and abs(nats) >= WEAKEST:
            by_weight[round(2 * nats)].append(neighbour)  # half nats, which REACH doubles
    entries = sorted(by_weight.items(), reverse=True)
    return " ".join(f"{weight}:{''.join(sorted(group))}" for weight, group in entries)


def table_rows(character: str, names: list[str], weights: Weights) -> list[str]:
    """A row for each option, scored against the first."""
    rows = []
    for option, name in enumerate(names):
        own = {feature: nats[option] - nats[0] for feature, nats in weights.items()}
        by_place = [own.get(("always", ""), 0) + own.get(("place", place), 0) for place in PLACES]
        places = " ".join(str(round(4 * nats)) for nats in by_place)
        left, right = _neighbours_cell(own, "left"), _neighbours_cell(own, "right")
        rows.append("\t".join((character, name, places, left, right)))
    return rows
