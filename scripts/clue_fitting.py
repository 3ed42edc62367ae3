"""Fitting the weights that poetry_core/poem/clues.py reads: for each character, a logistic
regression on its two neighbours and its place in the line."""

from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_matrix
from scipy.special import softmax

from poetry_core.poem.clues import PLACES, REACH, Context

# How far, in nats, each kind of weight is expected to stray from what was believed beforehand.
SPREAD = {"always": 3.0, "place": 1.0, "left": 1.5, "right": 1.5}
WEAKEST = 0.7  # nats; a neighbour that says less is left out, to keep the file small

Feature = tuple[str, str | int]  # a kind in SPREAD, and the neighbour or the place


class Use(NamedTuple):
    context: Context
    evidence: tuple[float, ...]  # for each option, how well it explains what was observed
    head_start: tuple[float, ...]  # nats that an option gets here for reasons not to be learned


def _features(context: Context) -> dict[Feature, float]:
    left_reach, right_reach = REACH[context.place]
    features = {("always", ""): 1.0, ("place", context.place): 1.0}
    if context.left:
        features["left", context.left] = left_reach / 2
    if context.right:
        features["right", context.right] = right_reach / 2
    return features


def fit(
    uses: Counter[Use], beliefs: dict[Feature, np.ndarray], options: int
) -> dict[Feature, np.ndarray]:
    """Each feature's weight for each option, in nats. `beliefs` are the weights before any use."""
    if not uses:
        return beliefs
    numbers = {feature: number for number, feature in enumerate(beliefs)}
    rows, columns, values = [], [], []
    for row, use in enumerate(uses):
        for feature, value in _features(use.context).items():
            rows.append(row)
            columns.append(numbers.setdefault(feature, len(numbers)))
            values.append(value)
    design = csr_matrix((values, (rows, columns)), shape=(len(uses), len(numbers)))
    counts = np.array(list(uses.values()))[:, None]
    evidence = np.array([use.evidence for use in uses])
    head_start = np.array([use.head_start for use in uses])
    believed = np.array([beliefs.get(feature, np.zeros(options)) for feature in numbers])
    spread = np.array([SPREAD[kind] for kind, _ in numbers])[:, None]

    def loss_and_gradient(flat: np.ndarray) -> tuple[float, np.ndarray]:
        strayed = flat.reshape(believed.shape)
        before = softmax(design @ (believed + spread * strayed) + head_start, axis=1)
        likelihood = (before * evidence).sum(1, keepdims=True) + 1e-12
        after = before * evidence / likelihood
        loss = (strayed**2).sum() / 2 - (counts * np.log(likelihood)).sum()
        gradient = strayed + spread * (design.T @ (counts * (before - after)))
        return loss, gradient.ravel()

    start = np.zeros(believed.size)
    best = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options={"maxiter": 60})
    return dict(zip(numbers, believed + spread * best.x.reshape(believed.shape), strict=True))


def _neighbours_cell(weights: dict[Feature, float], side: str) -> str:
    by_weight = defaultdict(list)
    for (kind, neighbour), nats in weights.items():
        if kind == side and abs(nats) >= WEAKEST:
            by_weight[round(2 * nats)].append(neighbour)  # half nats, which REACH doubles
    entries = sorted(by_weight.items(), reverse=True)
    return " ".join(f"{weight}:{''.join(sorted(group))}" for weight, group in entries)


def table_rows(character: str, names: list[str], weights: dict[Feature, np.ndarray]) -> list[str]:
    """A row for each option, scored against the first."""
    rows = []
    for option, name in enumerate(names):
        own = {feature: nats[option] - nats[0] for feature, nats in weights.items()}
        by_place = [own.get(("always", ""), 0) + own.get(("place", place), 0) for place in PLACES]
        places = " ".join(str(round(4 * nats)) for nats in by_place)
        left, right = _neighbours_cell(own, "left"), _neighbours_cell(own, "right")
        rows.append("\t".join((character, name, places, left, right)))
    return rows
