"""The two strong peers of the race, as a careful person would write them with stock torch: full
softmax, punctuation kept as tokens, whole poems in batches of about 770 tokens, and bfloat16 where
the machine has it."""

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from poetry_core.models.places import chunks
from poetry_core.models.vocabulary import BLANK, Vocabulary
from poetry_core.poem.record import Poem, punctuate
from poetry_core.training.data import batches
from poetry_core.training.precision import has_bfloat16

WIDTH, HEADS, LAYERS = 128, 4, 4
BATCH = 660  # characters, which are about 770 tokens
LONGEST = 256  # tokens
LOOKS = 14  # evaluations in a run
OVERFITTED = 1.15  # a run ends when its perplexity is this many times its best
MARKS = "，。"


class TunedLstm(nn.Module):
    """Embedding 128, one layer of 128; Adam at 1e-2, falling to zero over the last 70%."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(size, WIDTH)
        self.lstm = nn.LSTM(WIDTH, WIDTH, batch_first=True)
        self.output = nn.Linear(WIDTH, size)

    def forward(self, tokens: Tensor) -> Tensor:
        return self.output(self.lstm(self.embedding(tokens))[0])

    def optimiser(self) -> torch.optim.Optimizer:
        return torch.optim.Adam(self.parameters(), fused=True)

    @staticmethod
    def rate(progress: float, step: int) -> float:
        return 1e-2 * min(1, (1 - progress) / 0.7)


class GptLayer(nn.Module):
    """Attention is written out, which at these lengths is quicker than torch's fused kernel."""

    def __init__(self) -> None:
        super().__init__()
        self.norms = nn.ModuleList(nn.LayerNorm(WIDTH, bias=False) for _ in range(2))
        self.split = nn.Linear(WIDTH, 3 * WIDTH, bias=False)
        self.merge = nn.Linear(WIDTH, WIDTH, bias=False)
        self.widen = nn.Linear(WIDTH, 4 * WIDTH, bias=False)
        self.narrow = nn.Linear(4 * WIDTH, WIDTH, bias=False)

    def forward(self, stream: Tensor, mask: Tensor) -> Tensor:
        by_head = self.split(self.norms[0](stream)).unflatten(2, (3, HEADS, -1))
        queries, keys, values = by_head.permute(2, 0, 3, 1, 4).flatten(1, 2)
        scores = torch.baddbmm(mask, queries, keys.mT, alpha=queries.shape[2] ** -0.5)
        gathered = (scores.softmax(2) @ values).unflatten(0, (-1, HEADS))
        stream = stream + self.merge(gathered.transpose(1, 2).flatten(2))
        return stream + self.narrow(F.gelu(self.widen(self.norms[1](stream))))


class SmallGpt(nn.Module):
    """nanoGPT's CPU settings: 4 layers, 4 heads, width 128, tied; AdamW at 1e-3, cosine decay."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.embedding, self.positions = nn.Embedding(size, WIDTH), nn.Embedding(LONGEST, WIDTH)
        self.layers = nn.ModuleList(GptLayer() for _ in range(LAYERS))
        self.norm = nn.LayerNorm(WIDTH, bias=False)
        for name, weight in self.named_parameters():
            if weight.ndim > 1:
                joins_stream = "merge" in name or "narrow" in name
                nn.init.normal_(weight, std=0.02 / math.sqrt(2 * LAYERS if joins_stream else 1))

    def forward(self, tokens: Tensor) -> Tensor:
        stream = self.embedding(tokens) + self.positions.weight[: tokens.shape[1]]
        mask = nn.Transformer.generate_square_subsequent_mask(tokens.shape[1], tokens.device)
        for layer in self.layers:
            stream = layer(stream, mask)
        return F.linear(self.norm(stream), self.embedding.weight)

    def optimiser(self) -> torch.optim.Optimizer:
        matrices = [weight for weight in self.parameters() if weight.ndim > 1]
        rest = [weight for weight in self.parameters() if weight.ndim == 1]
        groups = [{"params": matrices, "weight_decay": 0.1}, {"params": rest, "weight_decay": 0.0}]
        return torch.optim.AdamW(groups, betas=(0.9, 0.99), fused=True)

    @staticmethod
    def rate(progress: float, step: int) -> float:
        return min(1, (step + 1) / 100) * (1e-4 + 4.5e-4 * (1 + math.cos(math.pi * progress)))


def _encode(poems: Sequence[Sequence[str]], vocabulary: Vocabulary, device: torch.device) -> Tensor:
    texts = [punctuate(lines)[:LONGEST] for lines in poems]
    length = max(map(len, texts))
    tokens = vocabulary.encode("".join(text.ljust(length) for text in texts))
    return torch.from_numpy(tokens).long().view(-1, length).to(device)


@torch.no_grad()
def _perplexity(
    network: nn.Module, test: Sequence[Poem], vocabulary: Vocabulary, device: torch.device
) -> float:
    """Scored as ours is. What the peer spends on punctuation and the blank is given back to it."""
    pieces = [piece for poem in test for piece in chunks(poem.lines)]
    pieces.sort(key=lambda lines: sum(map(len, lines)))
    unscored = torch.tensor([BLANK, *map(vocabulary.id, MARKS)], device=device)
    total = count = 0.0
    for start in range(0, len(pieces), 12):
        tokens = _encode(pieces[start : start + 12], vocabulary, device)
        scored = ~torch.isin(tokens[:, 1:], unscored)
        logits = network(tokens[:, :-1]).index_fill(2, unscored, -math.inf)
        total += float(F.cross_entropy(logits[scored], tokens[:, 1:][scored], reduction="sum"))
        count += int(scored.sum())
    return math.exp(total / count)


def _step(network: nn.Module, optimiser: torch.optim.Optimizer, tokens: Tensor, half: bool) -> None:
    with torch.autocast(tokens.device.type, torch.bfloat16, enabled=half):
        logits = network(tokens[:, :-1])
    loss = F.cross_entropy(logits.flatten(0, 1), tokens[:, 1:].flatten(), ignore_index=BLANK)
    optimiser.zero_grad()
    loss.backward()
    nn.utils.clip_grad_norm_(network.parameters(), 1.0)
    optimiser.step()
    loss.item()  # waits for a GPU


def run_peer(
    kind: type[TunedLstm | SmallGpt],
    poems: Sequence[Poem],
    test: Sequence[Poem],
    characters: str,
    seconds: float,
    clock: Callable[[], float],
    device: torch.device,
) -> Iterator[tuple[float, float]]:
    """(seconds, test perplexity) along one run. Its set-up and its evaluations are not charged."""
    torch.manual_seed(0)
    vocabulary, random = Vocabulary(characters + MARKS), np.random.default_rng(0)
    network, half = kind(vocabulary.size).to(device), has_bfloat16(device)
    optimiser, spent, step = network.optimiser(), 0.0, 0
    seen: list[float] = []
    while True:
        for group in batches(poems, BATCH, random):
            tokens = _encode([poem.lines for poem in group], vocabulary, device)
            began = clock()
            for settings in optimiser.param_groups:
                settings["lr"] = kind.rate(spent / seconds, step)
            _step(network, optimiser, tokens, half)
            spent, step = spent + clock() - began, step + 1
            # Looks are closest at first, to catch a small corpus's best.
            if spent >= seconds * ((len(seen) + 1) / LOOKS) ** 2:
                seen.append(_perplexity(network, test, vocabulary, device))
                yield spent, seen[-1]
                if len(seen) == LOOKS or seen[-1] > OVERFITTED * min(seen):
                    return
