"""The default network: the textbook's three steps around any core, with aids at each of them.

1. Look up. It sees the character above as well as the one before, and its place in the form.
2. Run the core.
3. Score. One table serves as input and output, so each character is learned once. Whole sets of
   characters can then be favoured or shunned: those that often follow the last one, those that
   rhyme, and those already used.
"""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from poetry_core.models import aids
from poetry_core.models.base import LanguageModel, State
from poetry_core.models.batch import Batch, no_hints
from poetry_core.models.config import NetworkConfig
from poetry_core.models.cores import make_core, select_rows
from poetry_core.models.followers import Followers
from poetry_core.models.guide import Guide, Pointer
from poetry_core.models.vocabulary import BLANK

EVERYWHERE = slice(None)


class Characters(NamedTuple):
    """All that the network keeps for each character, a row each. A batch's tokens number these
    rows, so training can pass a few of them in place of the whole vocabulary."""

    embedding: Tensor  # [rows, width]
    output: Tensor  # [rows, width]: the same tensor, unless the tables are untied
    bias: Tensor  # [rows]
    sounds: Tensor  # [rows, 2]: its rhyme in the strict book and in the loose one
    ids: Tensor  # [rows]: its id in the vocabulary

    def look_up(self, tokens: Tensor) -> Tensor:
        return F.layer_norm(F.embedding(tokens, self.embedding), self.embedding.shape[1:])


class Inputs(NamedTuple):
    core: Tensor  # [poems, steps, width]
    context: Tensor  # [poems, steps, context]: the embeddings in view, side by side
    cues: Tensor | float  # [poems, steps, CUES]: those that belong to the place


class Memory(NamedTuple):
    core: State = None
    prompt_keys: Tensor | None = None  # for the pointer


class Network(LanguageModel):
    sounds: Tensor

    def __init__(self, config: NetworkConfig, size: int) -> None:
        super().__init__(config)
        width = config.embedding
        context = width * (1 + config.has("above") + config.guided)
        self.embedding = nn.Parameter(torch.zeros(size, width))
        self.output = None if config.has("tied") else nn.Parameter(torch.zeros(size, width))
        self.bias = nn.Parameter(torch.zeros(size))
        self.register_buffer("sounds", torch.zeros(size, 2, dtype=torch.int32))

        self.places = aids.Places(width) if config.has("places") else None
        self.pairs = aids.Pairs(config.pairs, width) if config.pairs else None
        self.guide = Guide(config) if config.guided else None
        self.mix = nn.Linear(context, width, bias=False)
        self.core = make_core(config)
        self.shortcut = aids.Shortcut(context, width) if config.has("shortcut") else None
        self.followers = None
        if config.has("followers"):
            self.followers = Followers(config.hidden, size, config.gaps)
        self.rhyme_bonus = aids.RhymeBonus() if config.has("rhyme") else None
        self.repeat_bonus = aids.RepeatBonus() if config.has("repeats") else None
        self.pointer = Pointer(config) if config.titled else None
        self.dropout = nn.Dropout(config.dropout)

        # The core's output is read as the vector that is wanted, the shortcut's gate and the cues.
        self.readings = (width, context if self.shortcut else 0, aids.CUES)
        self.read = nn.Linear(config.hidden, sum(self.readings), bias=False)
        nn.init.zeros_(self.read.weight[width:])
        for table in (self.embedding, self.output):
            if table is not None:
                nn.init.normal_(table, std=2 / width**0.5)

    def characters(self) -> Characters:
        output = self.embedding if self.output is None else self.output
        ids = torch.arange(len(self.bias), device=self.bias.device)
        return Characters(self.embedding, output, self.bias, self.sounds, ids)

    def forward(self, batch: Batch, characters: Characters | None = None) -> Tensor:
        characters = characters or self.characters()
        memory = self._read_prompt(batch, characters)
        return self._predict(batch, EVERYWHERE, memory, characters)[0]

    def start(self, batch: Batch) -> Memory:
        return self._read_prompt(batch, self.characters())

    def step(self, batch: Batch, position: int, state: Memory) -> tuple[Tensor, Memory]:
        logits, memory = self.steps(batch, slice(position, position + 1), state)
        return logits[:, 0], memory

    def steps(self, batch: Batch, span: slice, state: Memory) -> tuple[Tensor, Memory]:
        return self._predict(batch, span, state, self.characters())

    def select(self, state: Memory, rows: Tensor) -> Memory:
        keys = None if state.prompt_keys is None else state.prompt_keys[rows]
        return Memory(select_rows(state.core, rows), keys)

    def vectors(self) -> Tensor:
        return F.layer_norm(self.embedding.detach(), self.embedding.shape[1:])

    def _predict(
        self, batch: Batch, span: slice, memory: Memory, characters: Characters
    ) -> tuple[Tensor, Memory]:
        """Logits [poems, steps, characters] for the positions in `span`."""
        inputs = self.inputs(batch, span, characters)
        hidden, state = self.core(inputs.core, memory.core)  # [poems, steps, hidden]
        wanted, gate, cues = self.read(self.dropout(hidden)).split(self.readings, 2)
        if self.shortcut:
            wanted = wanted + self.shortcut(inputs.context, gate)

        # A character scores by how well its embedding lines up with the vector that is wanted.
        bias = characters.bias.index_fill(0, batch.tokens.new_tensor(BLANK), -torch.inf)
        logits = torch.addmm(bias, wanted.flatten(0, 1), characters.output.T)
        if self.followers:
            self.followers(logits, hidden, batch, span, characters.ids, self.places is not None)

        sizes = aids.RHYME_CUES, aids.REPEAT_CUES, aids.TOPIC_CUES
        rhyme, repeat, topic = (cues + inputs.cues).split(sizes, 2)
        bonuses = []
        if self.rhyme_bonus:
            self.rhyme_bonus(logits, rhyme, batch, span, characters.sounds)
        if self.repeat_bonus:
            bonuses.append(self.repeat_bonus(repeat, batch, span))
        if self.pointer and memory.prompt_keys is not None:
            bonuses.append(self.pointer(hidden, memory.prompt_keys, batch, span))
        elif batch.hints:
            keywords = batch.hints.topic
            bonuses.append(aids.Bonus(keywords, topic.expand(-1, -1, keywords.shape[1])))
        for tokens, amounts in bonuses:  # in place: the logits are by far the largest tensor
            columns = tokens[:, None].expand_as(amounts)
            logits.scatter_add_(1, columns.flatten(0, 1), amounts.flatten(0, 1).to(logits.dtype))
        return logits.view(*hidden.shape[:2], -1), memory._replace(core=state)

    def inputs(self, batch: Batch, span: slice, characters: Characters) -> Inputs:
        layout, previous = batch.layout.at(span), batch.earlier()[:, span]
        in_view = [previous]
        if self.config.has("above"):
            in_view.append(batch.pointed_at(layout.above))
        context = self.dropout(characters.look_up(torch.stack(in_view, 2)).flatten(2))
        core = context[..., : self.config.embedding]  # the previous character's embedding
        cues: Tensor | float = 0.0
        if self.places:
            place, cues = self.places(layout)
            core = core + place
        if self.pairs:
            first = batch.earlier(2)[:, span] * (layout.column != 1)  # no pair spans two lines
            core = core + self.pairs(characters.ids[first], characters.ids[previous])
        if self.guide:
            hints = batch.hints or no_hints(batch.tokens)
            ahead, topic = characters.look_up(hints.ahead[:, span]), characters.look_up(hints.topic)
            core = core + self.guide.told(hints, span)
            context = torch.cat((context, self.guide.goal(hints, span, ahead, topic)), 2)
            if self.pointer:
                core = core + self.pointer.moods[hints.mood, None]
        return Inputs(core + self.mix(context), context, cues)

    def _read_prompt(self, batch: Batch, characters: Characters) -> Memory:
        """A titled network runs its core over the title and the words before the poem begins."""
        if not (self.pointer and batch.hints and batch.hints.topic.numel()):
            return Memory()
        topic = batch.hints.topic
        inputs = characters.look_up(topic) + F.embedding(batch.hints.roles, self.pointer.roles)
        if self.pairs:
            ids = characters.ids[topic]
            inputs = inputs + self.pairs(F.pad(ids, (1, 0))[:, :-1], ids)
        hidden, state = self.core(inputs, None)
        return Memory(state, self.pointer.key(hidden))
