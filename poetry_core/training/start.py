"""Starting values. Counting reads the whole corpus in the time that gradient descent reads a
hundredth of it, so whatever counts can tell is put in before the first step."""

from dataclasses import replace

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from poetry_core.modelfile.fingerprint import make_fingerprint
from poetry_core.modelfile.model import Model
from poetry_core.models.aids import Pairs
from poetry_core.models.base import LanguageModel
from poetry_core.models.build import make_network
from poetry_core.models.config import NetworkConfig
from poetry_core.models.followers import Followers, count_followers
from poetry_core.models.network import Network
from poetry_core.models.ngram import Ngram, tally
from poetry_core.models.textbook import TextbookNetwork
from poetry_core.models.vocabulary import BLANK
from poetry_core.prosody.books import rhyme_numbers, sound_of
from poetry_core.training.data import Data
from poetry_core.training.style import learn_style

_TONE_SIZE = 6.0  # of the one direction that starts as the tone; the others have 2
_COUNTED = 4_000_000  # characters; more add little


def counted_vectors(data: Data, width: int) -> Tensor:
    """[vocabulary, width], of unit variance: characters with like neighbours get like vectors.

    Count each character's neighbours to the left, to the right and across the couplet, compare
    with chance, and keep the main directions of that table (an SVD).
    """
    size, tokens = data.vocabulary.size, data.tokens[:_COUNTED].numpy()
    common = min(size, max(4 * width, 256))  # only the commonest characters count as neighbours
    lengths = data.line_lengths[: _COUNTED // 2]
    below = np.where(np.append(lengths[1:] == lengths[:-1], False), lengths, 0)
    below[1::2] = 0
    reach = below.astype(np.int32).repeat(lengths)[: len(tokens)]
    upper = np.flatnonzero(reach[:-200])
    across = tokens[upper], tokens[np.minimum(upper + reach[upper], len(tokens) - 1)]
    tables = []
    for pairs in ([(tokens[1:], tokens[:-1])], [(tokens[:-1], tokens[1:])], [across, across[::-1]]):
        keys = np.concatenate(
            [own * (common + 1) + np.minimum(other, common) for own, other in pairs]
        )
        seen = (
            torch.bincount(torch.from_numpy(keys), minlength=size * (common + 1))
            .view(size, -1)[:, 1:common]
            .float()
        )
        by_chance = seen.sum(1, keepdim=True) * (seen.sum(0) / seen.sum().clamp(min=1))
        tables.append(seen.add_(1).div_(by_chance.add_(1)).log_())
    table = torch.cat(tables, 1)
    _, strengths, directions = torch.svd_lowrank(table, q=min(width + 8, *table.shape), niter=1)
    found = (table @ directions * (strengths + 1e-3) ** -0.4)[:, :width]
    vectors = torch.randn(size, width) * 1e-3
    vectors[:, : found.shape[1]] += found
    return vectors / vectors.pow(2).mean(1, keepdim=True).sqrt()


def commonest_pairs(data: Data, count: int) -> Tensor:
    """The sorted keys of the `count` pairs of characters that most often stand together in a line."""
    first, second = data.tokens[:-1], data.tokens[1:]
    together = (data.columns[1:] > 0) & (first != BLANK) & (second != BLANK)
    keys, counts = tally(first[together].long() * Pairs.BASE + second[together])
    kept = keys[counts.argsort(descending=True, stable=True)[:count]]
    return F.pad(kept, (count - len(kept), 0), value=-1).sort().values


def count_ngrams(data: Data, config: NetworkConfig) -> Ngram:
    return Ngram.count(
        replace(config, arch="ngram"), data.vocabulary.size, data.tokens, data.columns
    )


def _tones(sounds: Tensor) -> Tensor:
    """[vocabulary]: 1 for a level character, -1 for an oblique one and 0 for one not in the book."""
    by_sound = torch.tensor([0.0, *(1.0 if level else -1.0 for _, level in rhyme_numbers())])
    return by_sound[sounds[:, 0]]


@torch.no_grad()
def _fresh(data: Data, config: NetworkConfig, random_start: bool) -> LanguageModel:
    vocabulary = data.vocabulary
    if config.arch == "ngram":
        ngram = count_ngrams(data, config)
        ngram.embedding.copy_(counted_vectors(data, config.embedding))
        return ngram
    network = make_network(config, vocabulary.size)
    if isinstance(network, TextbookNetwork):
        openings = [0, *(data.opening_counts[character] for character in vocabulary.characters)]
        network.openings.copy_((torch.tensor(openings) + data.frequencies).log())
    if isinstance(network, Network):
        network.bias.copy_(data.frequencies.log())
        network.sounds[1:] = torch.tensor(
            [sound_of(character) for character in vocabulary.characters]
        )
        if network.followers:
            network.followers.set_counts(*count_followers(data.tokens, data.columns))
            shares = network.followers.shares[:-1]  # the bonus is measured from these
            network.bias[: len(shares)] = shares.log()
        if network.pairs:
            network.pairs.keys.copy_(commonest_pairs(data, config.pairs))
        if not random_start:
            vectors = counted_vectors(data, config.embedding) * 2 / config.embedding**0.5
            if config.has("rhyme"):
                vectors[:, -1] = _TONE_SIZE * _tones(network.sounds) / config.embedding**0.5
            network.embedding.copy_(vectors)
    return network


def _merged(one: Followers, other: Followers) -> tuple[Tensor, Tensor]:
    keys, rows = torch.cat((one.keys, other.keys)).unique(return_inverse=True)
    counts = torch.cat((one.counts, other.counts)).long()
    return keys, torch.zeros_like(keys, dtype=torch.long).index_add_(0, rows, counts)


@torch.no_grad()
def _inherit(network: LanguageModel, base: LanguageModel, is_new_corpus: bool) -> None:
    """Copy the base's weights. New characters, in the last rows, start as its rarest ones are."""
    old = base.state_dict()
    for name, value in network.state_dict().items():
        if name in ("followers.keys", "followers.counts"):
            continue
        known = len(old[name])
        value[:known] = old[name]
        if len(value) > known and value.is_floating_point():
            rarest = old[name][-max(known // 10, 1) :].mean(0)
            value[known:] = rarest + (0.1 * value[known:] if value.ndim > 1 else 0)
    own, inherited = getattr(network, "followers", None), getattr(base, "followers", None)
    if own and inherited and is_new_corpus:
        own.set_counts(*_merged(own, inherited))
    elif own and inherited:
        own.set_counts(inherited.keys, inherited.counts)


def starting_model(
    data: Data, config: NetworkConfig, base: Model | None, random_start: bool
) -> Model:
    network = _fresh(data, config, random_start or base is not None)
    fingerprint = make_fingerprint(data.lines + data.held_out_lines)
    if base is None:
        return Model(network, data.vocabulary, data.counts.clone(), data.openings, [fingerprint])
    is_new_corpus = not any(np.array_equal(bits, fingerprint) for bits in base.fingerprints)
    _inherit(network, base.network, is_new_corpus)
    counts = F.pad(base.counts, (0, data.vocabulary.size - len(base.counts)))
    openings = "".join(dict.fromkeys(data.openings + base.openings))
    model = Model(
        network,
        data.vocabulary,
        counts,
        openings[: max(len(data.openings), len(base.openings))],
        list(base.fingerprints),
        list(base.runs),
        style=base.style,
    )
    if is_new_corpus:
        model.counts = counts + data.counts
        model.fingerprints.append(fingerprint)
        model.style = learn_style([*data.poems, *data.held_out], base, data.vocabulary)
    return model
