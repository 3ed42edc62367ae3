"""Starting values. Counting reads the whole corpus in the time that gradient descent reads a
hundredth of it, so whatever counts can tell is put in before the first step."""

import math
from dataclasses import replace

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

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
from poetry_core.text import InputError
from poetry_core.training.data import Data
from poetry_core.training.neighbours import counted_vectors
from poetry_core.training.style import learn_style

_DIRECTION_SIZE = 2.0  # of each direction of the first embeddings
_TONE_SIZE = 6.0  # of the one that starts as the tone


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
def _counted(data: Data, config: NetworkConfig) -> Network | TextbookNetwork:
    """A new network, with its biases, rhymes and counts of followers filled in."""
    characters = data.vocabulary.characters
    network = make_network(config, data.vocabulary.size)
    if isinstance(network, TextbookNetwork):
        openings = [0, *(data.opening_counts[character] for character in characters)]
        network.openings.copy_((torch.tensor(openings) + data.frequencies).log())
        return network
    network.bias.copy_(data.frequencies.log())
    network.sounds[1:] = torch.tensor([sound_of(character) for character in characters])
    if network.followers:
        network.followers.set_counts(*count_followers(data.tokens, data.line_starts, config.gaps))
        shares = network.followers.shares[:-1]  # the bonus is measured from these
        network.bias[: len(shares)] = shares.log()
    return network


def _first_embeddings(data: Data, network: Network) -> Tensor:
    width = network.config.embedding
    vectors = _DIRECTION_SIZE * counted_vectors(data, width)
    if network.config.has("rhyme"):
        vectors[:, -1] = _TONE_SIZE * _tones(network.sounds)
    return vectors / math.sqrt(width)


def _spread_memories(lstm: nn.LSTM) -> None:
    """Its cells start with memories from one character long to about twenty, not all of two."""
    lasting = torch.linspace(-1, 3, lstm.hidden_size)
    admit, keep, _, _ = lstm.get_parameter("bias_hh_l0").chunk(4)  # the input and forget gates
    admit -= lasting
    keep += lasting


@torch.no_grad()
def _fresh(data: Data, config: NetworkConfig, random_start: bool) -> LanguageModel:
    if config.arch == "ngram":
        ngram = count_ngrams(data, config)
        ngram.embedding.copy_(counted_vectors(data, config.embedding))
        return ngram
    network = _counted(data, config)
    if isinstance(network, Network):
        if network.pairs:
            network.pairs.keys.copy_(commonest_pairs(data, config.pairs))
        if isinstance(network.core, nn.LSTM) and data.is_large:  # or it learns its poems by heart
            _spread_memories(network.core)
        if not random_start:
            network.embedding.copy_(_first_embeddings(data, network))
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
    fingerprint = make_fingerprint(data.lines + data.held_out_lines)
    if base is None:
        network = _fresh(data, config, random_start)
        return Model(network, data.vocabulary, data.counts.clone(), data.openings, [fingerprint])
    if not isinstance(base.network, Network | TextbookNetwork):
        raise InputError(
            "A module of your own is trained by your own loop. Train it further there, and adopt it again.",
            "自己写的模块要用自己的训练循环来训练，之后再重新 adopt。",
        )
    is_new_corpus = not any(np.array_equal(bits, fingerprint) for bits in base.fingerprints)
    network = _counted(data, config)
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
