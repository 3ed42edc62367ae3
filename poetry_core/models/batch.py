"""What a model reads: poems as tensors, and optional hints about what is coming."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from poetry_core.models.places import Layout, layout_of
from poetry_core.models.vocabulary import Vocabulary
from poetry_core.poem.mood import MOODS
from poetry_core.poem.record import shape_of

REACH = 24  # how far ahead a fixed character is announced
LONGEST_TITLE = 10  # characters that a network reads
# The roles of a prompt's characters. 0 is padding, and 1 to LONGEST_TITLE are places in the title.
WORD_START, WORD_REST = LONGEST_TITLE + 1, LONGEST_TITLE + 2
ROLES = LONGEST_TITLE + 3


class Prompt(NamedTuple):
    """What a guided network is told before it writes a poem."""

    title: str = ""
    words: tuple[str, ...] = ()  # to be used, anywhere and in any order
    mood: str = ""  # one of MOODS
    manner: int = 0  # from 1, in NetworkConfig.manners

    @property
    def text(self) -> str:
        return self.title[:LONGEST_TITLE] + "".join(self.words)

    @property
    def roles(self) -> list[int]:
        roles = list(range(1, len(self.title[:LONGEST_TITLE]) + 1))
        for word in self.words:
            roles += [WORD_START] + [WORD_REST] * (len(word) - 1)
        return roles


class Hints(NamedTuple):
    """In each of these, 0 means "not told"."""

    rhyme: Tensor  # [poems, length]: the sound on which this line will end
    ahead: Tensor  # [poems, length]: the next fixed character after this position
    distance: Tensor  # [poems, length]: how far off it is
    topic: Tensor  # [poems, prompt length]: the prompt's characters, padded on the left
    roles: Tensor  # [poems, prompt length]: what each of them is part of
    mood: Tensor  # [poems]
    manner: Tensor  # [poems]


class Batch(NamedTuple):
    tokens: Tensor  # [poems, length]; a prediction for position t depends only on those before t
    layout: Layout
    hints: Hints | None = None

    def map(self, change: Callable[[Tensor], Tensor]) -> "Batch":
        """The same change made to every tensor: a choice of poems, say, or a move to a GPU."""
        hints = Hints(*map(change, self.hints)) if self.hints else None
        return Batch(change(self.tokens), Layout(*map(change, self.layout)), hints)

    def to(self, device: torch.device) -> "Batch":
        return self if self.tokens.device == device else self.map(lambda part: part.to(device))

    def padded_to(self, length: int) -> "Batch":
        """With blanks after its end. It must have no hints yet."""
        extra = length - self.tokens.shape[1]
        return self.map(lambda part: F.pad(part, (0, 0) * (part.ndim - 2) + (0, extra)))

    def earlier(self, back: int = 1) -> Tensor:
        """[poems, length]: the token `back` places before each position."""
        return F.pad(self.tokens, (back, 0))[:, :-back]

    def pointed_at(self, pointers: Tensor) -> Tensor:
        """The tokens that the layout's pointers [poems, ...] stand for; a blank for 0."""
        return F.pad(self.tokens, (1, 0)).gather(1, pointers.flatten(1)).view(pointers.shape)


def _encode(rows: Sequence[str], vocabulary: Vocabulary) -> Tensor:
    tokens = torch.from_numpy(vocabulary.encode("".join(rows))).long()
    return tokens.view(len(rows), len(rows[0]))


def make_batch(poems: Sequence[Sequence[str]], vocabulary: Vocabulary) -> Batch:
    """Each poem is a sequence of lines. Shorter poems are padded with blanks."""
    texts = ["".join(lines) for lines in poems]
    length = max(map(len, texts))
    tokens = _encode([text.ljust(length) for text in texts], vocabulary)
    return Batch(tokens, layout_of([shape_of(lines) for lines in poems]))


def group_by_length(lengths: Sequence[int], characters: int) -> list[list[int]]:
    """Indices of poems, in groups of about one length, so that little of a batch is padding. A group
    holds about `characters`."""
    groups: list[list[int]] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if not groups or (len(groups[-1]) + 0.5) * lengths[index] > characters:
            groups.append([])
        groups[-1].append(index)
    return groups


def announce(fixed: Tensor) -> tuple[Tensor, Tensor]:
    """From the characters fixed in advance (0 where free), `Hints.ahead` and `Hints.distance`."""
    length = fixed.shape[1]
    here, never = torch.arange(length), length + REACH
    fixed_at = torch.where(fixed > 0, here, never)
    following = F.pad(fixed_at[:, 1:], (0, 1), value=never)
    nearest = following.flip(1).cummin(1).values.flip(1)
    near = nearest - here <= REACH
    return fixed.gather(1, nearest.clamp(max=length - 1)) * near, (nearest - here) * near


def make_hints(prompts: Sequence[Prompt], fixed: Tensor, vocabulary: Vocabulary) -> Hints:
    """A prompt for each poem, and its fixed characters [poems, length]. No rhyme is told yet."""
    width = max(len(prompt.text) for prompt in prompts)
    topic = _encode([prompt.text.rjust(width) for prompt in prompts], vocabulary)
    roles = [[0] * (width - len(prompt.text)) + prompt.roles for prompt in prompts]
    moods = [MOODS.index(prompt.mood) + 1 if prompt.mood else 0 for prompt in prompts]
    return Hints(
        torch.zeros_like(fixed),
        *announce(fixed),
        topic,
        torch.tensor(roles, dtype=torch.long),
        torch.tensor(moods),
        torch.tensor([prompt.manner for prompt in prompts]),
    )


def no_hints(tokens: Tensor) -> Hints:
    nothing = torch.zeros_like(tokens)
    empty, each = nothing[:, :0], nothing[:, 0]
    return Hints(nothing, nothing, nothing, topic=empty, roles=empty, mood=each, manner=each)
