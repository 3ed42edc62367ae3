"""The two strong peers of the race, as a careful person would write them with stock torch: full
softmax, punctuation kept as tokens, whole poems in batches of about 770 tokens."""

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from poetry_core.models.places import chunks
from poetry_core.models.vocabulary import Vocabulary
from poetry_core.poem.record import Poem, punctuate
from poetry_core.training.data import batches

WIDTH, BATCH, LONGEST, LOOKS = 128, 660, 256, 10  # 660 characters are about 770 tokens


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


class SmallGpt(nn.Module):
    """nanoGPT's CPU settings: 4 layers, 4 heads, width 128, tied; AdamW at 1e-3, cosine decay."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.embedding, self.positions = nn.Embedding(size, WIDTH), nn.Embedding(LONGEST, WIDTH)
        self.layers = nn.ModuleList(
            nn.TransformerEncoderLayer(
                WIDTH, 4, 4 * WIDTH, 0.0, "gelu", batch_first=True, norm_first=True, bias=False
            )
            for _ in range(4)
        )
        self.norm = nn.LayerNorm(WIDTH, bias=False)
        for name, weight in self.named_parameters():
            if weight.ndim > 1:
                nn.init.normal_(
                    weight, std=0.02 / (8**0.5 if "out_proj" in name or "linear2" in name else 1)
                )

    def forward(self, tokens: Tensor) -> Tensor:
        stream = self.embedding(tokens) + self.positions.weight[: tokens.shape[1]]
        mask = nn.Transformer.generate_square_subsequent_mask(tokens.shape[1], tokens.device)
        for layer in self.layers:
            stream = layer(stream, mask, is_causal=True)
        return self.norm(stream) @ self.embedding.weight.T

    def optimiser(self) -> torch.optim.Optimizer:
        matrices, rest = (
            [p for p in self.parameters() if (p.ndim > 1) == wide] for wide in (True, False)
        )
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
    pieces = sorted(
        (piece for poem in test for piece in chunks(poem.lines)),
        key=lambda lines: sum(map(len, lines)),
    )
    total = count = 0.0
    for start in range(0, len(pieces), 12):
        tokens = _encode(pieces[start : start + 12], vocabulary, device)
        targets = tokens[:, 1:] - 1
        targets[(targets < 0) | (targets >= vocabulary.size - 3)] = -100
        logits = network(tokens[:, :-1])[..., 1:-2]
        total += float(F.cross_entropy(logits.flatten(0, 1), targets.flatten(), reduction="sum"))
        count += int((targets >= 0).sum())
    return math.exp(total / count)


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
    vocabulary, random = Vocabulary(characters + "，。"), np.random.default_rng(0)
    network = kind(vocabulary.size).to(device)
    optimiser, spent, step, looks = network.optimiser(), 0.0, 0, 1
    while True:
        for group in batches(poems, BATCH, random):
            began = clock()
            for settings in optimiser.param_groups:
                settings["lr"] = kind.rate(spent / seconds, step)
            tokens = _encode([poem.lines for poem in group], vocabulary, device)
            loss = F.cross_entropy(
                network(tokens[:, :-1]).flatten(0, 1), tokens[:, 1:].flatten(), ignore_index=0
            )
            optimiser.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimiser.step()
            loss.item()  # waits for a GPU
            spent, step = spent + clock() - began, step + 1
            if spent >= seconds * (looks / LOOKS) ** 2:  # early looks catch a small corpus's best
                yield spent, _perplexity(network, test, vocabulary, device)
                looks += 1
                if looks > LOOKS:
                    return
