"""The default network. Around any core (RNN, GRU, LSTM, Transformer) it adds four things that a
plain network would spend most of its training on discovering:

1. It is told its place in the form, and shown the character above as well as the one before.
2. One table of embeddings serves as input and output, so each character is learned once.
3. The core can open a shortcut from those two characters straight to the prediction.
4. It can favour or shun whole sets of characters: those that rhyme, and those already used.

How far it leans on each is learned. Nothing here forces a rule; that is writing/'s job.
"""

from collections.abc import Callable
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from poetry_core.models.base import EVERYWHERE, LanguageModel
from poetry_core.models.batch import Batch, Hints
from poetry_core.models.config import CUES, PLACES, REACH, SOUNDS, NetworkConfig
from poetry_core.models.cores import State, make_core
from poetry_core.models.places import ABOVE, ENDS, LINE, PLACE_IDS
from poetry_core.models.vocabulary import BLANK

# Adam moves every weight at about the same speed, so a factor is a learning rate by other means.
_SHORTCUT_GAIN = 0.2
_PLACE_GAIN = 1.5
_CUE_GAIN = 5.0

Columns = Callable[[Tensor], Tensor]  # from token ids to rows of the table in use


class Shortlist(NamedTuple):
    """The characters to score. Training scores a sample, as the whole vocabulary costs too much."""

    tokens: Tensor  # [listed]; it includes every token in the batch
    columns: Tensor  # [vocabulary]: each token's index in `tokens`
    correction: Tensor  # [listed]: added to the logits, to make up for the characters left out


def _normalised(vectors: Tensor) -> Tensor:
    return F.layer_norm(vectors, vectors.shape[-1:])


class Guide(nn.Module):
    """Turns hints into vectors."""

    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        width = config.embedding
        self.rhymes = nn.Parameter(torch.zeros(SOUNDS, width))
        self.manners = nn.Parameter(torch.zeros(len(config.manners) + 1, width))
        self.distances = nn.Parameter(torch.zeros(REACH + 1, width))
        self.nearness = nn.Parameter(
            torch.linspace(1, 0, REACH + 1)[:, None].pow(4).repeat(1, width)
        )
        self.topic = nn.Parameter(torch.eye(width) / 2)

    def forward(
        self, hints: Hints, span: slice, ahead: Tensor, keywords: Tensor
    ) -> tuple[Tensor, Tensor]:
        """What to add to the core's input, and the goal: the meaning that the poem is heading for."""
        distance, given = hints.distance[:, span], (hints.topic > 0)[..., None]
        told = (
            F.embedding(hints.rhyme[:, span], self.rhymes)
            + F.embedding(distance, self.distances)
            + self.manners[hints.manner, None]
        )
        topic = (keywords * given).sum(1) / given.sum(1).clamp(min=1).sqrt()
        ahead = ahead * F.embedding(distance, self.nearness) * (distance > 0)[..., None]
        return told, ahead + (topic @ self.topic)[:, None]


class Network(LanguageModel):
    sounds: Tensor

    def __init__(self, config: NetworkConfig, size: int) -> None:
        super().__init__(config)
        width, context = config.embedding, (2 + config.guided) * config.embedding
        self.embedding = nn.Parameter(torch.zeros(size, width))
        self.bias = nn.Parameter(torch.zeros(size))
        self.places = nn.Parameter(torch.zeros(PLACES, width + CUES))
        self.guide = Guide(config) if config.guided else None
        self.mix = nn.Linear(context, width, bias=False)
        self.core = make_core(config)
        self.read = nn.Linear(config.hidden, width + context + CUES, bias=False)
        self.shortcut = nn.Linear(context, width, bias=False)
        self.dropout = nn.Dropout(config.dropout)
        # Each character's rhyme in the strict and the loose book. Training fills it in.
        self.register_buffer("sounds", torch.zeros(size, 2, dtype=torch.int32))
        with torch.no_grad():
            self.embedding.normal_(std=2 / width**0.5)
            self.places[:, :width].normal_(std=0.15)
            self.read.weight[width:] = 0
            self.shortcut.weight.zero_()

    def _read_in(
        self, batch: Batch, span: slice, table: Tensor, columns: Columns
    ) -> tuple[Tensor, Tensor, Tensor]:
        """The core's input [poems, steps, width], the embeddings that it was made from (side by
        side), and the cues that belong to each place."""
        width, layout = self.config.embedding, batch.layout[:, span]

        def look_up(ids: Tensor) -> Tensor:
            return _normalised(F.embedding(columns(ids), table))

        earlier = F.pad(batch.tokens, (1, 0))  # earlier[:, t] is the character before position t
        seen = [earlier[:, :-1][:, span], earlier.gather(1, layout[..., ABOVE])]
        context = self.dropout(look_up(torch.stack(seen, 2)).flatten(2))
        place, cues = (
            F.embedding(layout[..., PLACE_IDS], self.places).sum(2).split((width, CUES), 2)
        )
        inputs = context[..., :width] + _PLACE_GAIN * place
        if self.guide is not None:
            none = torch.zeros_like(batch.tokens)
            hints = batch.hints or Hints(none, none, none, none[:, :1], none[:, 0])
            told, goal = self.guide(
                hints, span, look_up(hints.ahead[:, span]), look_up(hints.topic)
            )
            inputs, context = inputs + told, torch.cat((context, goal), 2)
        return inputs + self.mix(context), context, _CUE_GAIN * cues

    def core_inputs(self, batch: Batch) -> Tensor:
        return self._read_in(batch, EVERYWHERE, self.embedding, lambda ids: ids)[0]

    def forward(
        self,
        batch: Batch,
        span: slice = EVERYWHERE,
        state: State = None,
        shortlist: Shortlist | None = None,
    ) -> tuple[Tensor, State]:
        table: Tensor = self.embedding
        bias: Tensor = self.bias
        sounds = self.sounds
        if shortlist is not None:
            table, sounds = table.index_select(0, shortlist.tokens), sounds[shortlist.tokens]
            bias = bias.index_select(0, shortlist.tokens) + shortlist.correction
        bias = bias.index_fill(0, batch.tokens.new_tensor(BLANK), -torch.inf)

        def columns(ids: Tensor) -> Tensor:
            return ids if shortlist is None else shortlist.columns[ids]

        inputs, context, place_cues = self._read_in(batch, span, table, columns)
        hidden, state = self.core(inputs, state)  # [poems, steps, hidden]
        widths = self.config.embedding, context.shape[2], CUES
        wanted, gate, cues = self.read(self.dropout(hidden)).split(widths, 2)
        wanted = wanted + _SHORTCUT_GAIN * self.shortcut(context * (1 + gate))
        # A character scores by how well its embedding lines up with the vector that is wanted.
        logits = torch.addmm(bias, wanted.flatten(0, 1), table.T)  # [poems * steps, listed]
        cues = cues + place_cues
        topic = columns(batch.hints.topic) if batch.hints else None
        self._add_rhyme_cues(logits, cues[..., :6], batch.tokens, batch.layout[:, span], sounds)
        self._add_repeat_cues(
            logits, cues[..., 6:], columns(batch.tokens), topic, batch.layout, span
        )
        return logits.view(*cues.shape[:2], -1), state

    def _add_rhyme_cues(
        self, logits: Tensor, cues: Tensor, tokens: Tensor, layout: Tensor, sounds: Tensor
    ) -> None:
        """At a line's end, raise or lower all that rhymes with each of the last three line ends."""
        poem, step = layout[..., ENDS.start].nonzero(as_tuple=True)
        if not len(poem):
            return
        heard = (
            self.sounds[F.pad(tokens, (1, 0))[poem[:, None], layout[poem, step, ENDS]]]
            .flatten(1)
            .long()
        )
        liking = logits.new_zeros(len(poem), SOUNDS).scatter_add(
            1, heard, cues[poem, step] * (heard > 0)
        )
        members = logits.new_zeros(len(sounds), SOUNDS).scatter_(1, sounds.long(), 1.0)
        logits.index_add_(0, poem * layout.shape[1] + step, liking @ members.T)

    @staticmethod
    def _add_repeat_cues(
        logits: Tensor,
        cues: Tensor,
        columns: Tensor,
        topic: Tensor | None,
        layout: Tensor,
        span: slice,
    ) -> None:
        """Raise or lower the character just written (叠字), the rest of this line, the lines
        before it, and the topic's keywords."""
        position = torch.arange(columns.shape[1], device=columns.device)
        back = position[span, None] - position  # [steps, length]
        line = layout[..., LINE]
        kind = torch.where(line[:, span, None] != line[:, None], 2, (back > 1).long())
        nudges = cues.gather(2, kind) * (back > 0)
        if topic is not None:
            nudges = torch.cat((nudges, cues[..., 3:].expand(-1, -1, topic.shape[1])), 2)
            columns = torch.cat((columns, topic), 1)
        logits.scatter_add_(
            1, columns[:, None].expand_as(nudges).flatten(0, 1), nudges.flatten(0, 1)
        )

    def vectors(self) -> Tensor:
        return _normalised(self.embedding.detach())
