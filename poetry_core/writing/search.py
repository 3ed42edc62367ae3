"""Searching for poems. At each position every hypothesis proposes a few characters, drawn at the
request's temperature, and the critic decides which of them go on."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import numpy.typing as npt
import torch
from torch import Tensor

from poetry_core.corpus.phrases import Integers
from poetry_core.modelfile.model import Model
from poetry_core.models.batch import Prompt
from poetry_core.writing.constraints import Mask
from poetry_core.writing.critic import Critic, Drafts, Floats
from poetry_core.writing.decoder import Hypotheses
from poetry_core.writing.emphasis import Emphasised
from poetry_core.writing.request import Request
from poetry_core.writing.sampling import completed_line, draw, flawed_lines, free_positions
from poetry_core.writing.wording import BARRED

PROPOSALS = 5  # from each hypothesis
# What a draft loses for a line that breaks a rule, and for one that another poem of the search has.
# So far behind its poem's best, it is given up.
_FLAWED, _TAKEN, _HOPELESSLY_BEHIND = 1000.0, 200.0, 100.0
# Without these, the hypotheses would soon be one poem with different last characters, and a first
# line that leads nowhere could not be given up. Each is taken off once for every better relative.
_SAME_PARENT, _SAME_EARLIER_LINES = 0.7, 0.35


class Candidate(NamedTuple):
    text: str
    merit: float


def _rank_within(groups: Integers, merits: Floats) -> Integers:
    """For each item, how many in its group are better."""
    order = np.lexsort((-merits, groups))
    ranks = np.empty(len(order), np.int64)
    ranks[order] = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
    return ranks


def _survivors(families: Integers, standing: Floats, width: int) -> npt.NDArray[np.bool_]:
    """For each draft, whether it is among its poem's best `width`."""
    best = np.full(families.max() + 1, -np.inf)
    np.maximum.at(best, families, standing)
    is_in_reach = standing >= best[families] - _HOPELESSLY_BEHIND
    survives: npt.NDArray[np.bool_] = is_in_reach & (_rank_within(families, standing) < width)
    return survives


def _is_taken(lines: Tensor, families: Integers, merits: Floats) -> npt.NDArray[np.bool_]:
    """For each draft, whether its line of tokens is another poem's. A line belongs to the poem that
    has the best draft with it."""
    order = np.argsort(-merits)
    owners: dict[bytes, int] = {}
    is_taken = np.empty(len(order), bool)
    for draft, line in zip(order, lines.numpy()[order], strict=True):
        is_taken[draft] = owners.setdefault(line.tobytes(), families[draft]) != families[draft]
    return is_taken


class Search:
    """One search for one poem: `width` hypotheses, which begin from the prompts."""

    def __init__(
        self, model: Model, critic: Critic, request: Request, random: torch.Generator
    ) -> None:
        self.model, self.critic, self.request, self.random = model, critic, request, random
        self.mask = Mask(critic.rules, model.vocabulary)

    def _propose(self, poems: Hypotheses, draws: int) -> tuple[Tensor, Tensor]:
        """Distinct pairs of a hypothesis and a token: those drawn, and those that the brief offers."""
        wording, position = self.critic.wording, poems.position
        allowed = self.mask.allowed(poems.tokens, position)
        logits = wording.steer(
            torch.where(allowed, poems.outlook(), -torch.inf), poems.tokens, position
        )
        drawn = draw(logits, self.request, self.random, draws)
        rows, tokens = wording.offers(poems.texts(), position)
        is_lawful = logits[rows, tokens] > BARRED / 2
        rows = torch.cat((torch.arange(len(poems)).repeat_interleave(draws), rows[is_lawful]))
        tokens = torch.cat((drawn.flatten(), tokens[is_lawful]))
        size = logits.shape[1]
        pairs = (rows * size + tokens).unique()
        return pairs // size, pairs % size

    def _judge(self, poems: Hypotheses, rows: Tensor, chosen: Tensor, families: Integers) -> Floats:
        """The merit of each hypothesis with its token. `families` says which poem it is for."""
        position = poems.position
        tokens, logprobs = poems.tokens[rows], poems.logprobs[rows]
        tokens[:, position], logprobs[:, position] = chosen, poems.outlook()[rows, chosen]
        merits = self.critic.merits(Drafts(poems.spell(tokens), tokens, logprobs, position + 1))
        if line := completed_line(self.mask.rules, position):
            merits -= _FLAWED * flawed_lines(poems, self.mask, tokens, line).numpy()
            merits -= _TAKEN * _is_taken(tokens[:, line], families, merits)
        return merits

    def run(self, prompts: Sequence[Sequence[Prompt]], width: int) -> list[list[Candidate]]:
        """`prompts` has a few for each poem wanted. Returns each poem's finalists."""
        rules = self.mask.rules
        family_of = np.repeat(np.arange(len(prompts)), [len(each) for each in prompts])
        told = [prompt for each in prompts for prompt in each]
        has_title = self.model.config.titled and any(prompt.text for prompt in told)
        kind = Emphasised if has_title else Hypotheses
        poems = kind(self.model, rules.form.shape, rules.fixed, told)
        lineage = np.arange(len(poems))  # equal for hypotheses that share all their earlier lines
        for position in free_positions(poems, self.mask):
            draws = PROPOSALS * width * len(prompts) // len(poems)
            ends_line = completed_line(rules, position) is not None
            rows, chosen = self._propose(poems, 2 * draws if ends_line else draws)
            parents = rows.numpy()
            families = family_of[poems.origins.numpy()[parents]]
            merits = self._judge(poems, rows, chosen, families)
            standing = merits - _SAME_PARENT * _rank_within(parents, merits)
            standing -= _SAME_EARLIER_LINES * _rank_within(lineage[parents], standing)
            kept = _survivors(families, standing, width)
            poems.select(rows[torch.from_numpy(kept)])
            poems.write(chosen[torch.from_numpy(kept)])
            lineage = np.arange(len(poems)) if ends_line else lineage[parents[kept]]
        texts = poems.texts()
        merits = self.critic.merits(Drafts(texts, poems.tokens, poems.logprobs, poems.position))
        finalists: list[list[Candidate]] = [[] for _ in prompts]
        for origin, text, merit in zip(poems.origins.tolist(), texts, merits, strict=True):
            finalists[family_of[origin]].append(Candidate(text, float(merit)))
        return [sorted(each, key=lambda candidate: -candidate.merit) for each in finalists]
