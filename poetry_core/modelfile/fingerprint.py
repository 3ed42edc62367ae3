"""Which lines a model was trained on, in a few bits a line (a Bloom filter).

It never misses a training line. It mistakes a new line for one about once in 100,000, rising to
once in 100 for the largest corpora. The lines cannot be read back out of it.
"""

from collections.abc import Sequence

import numpy as np
import numpy.typing as npt

from poetry_core.models.vocabulary import code_points

SHORTEST = 4  # shorter lines of ci recur by chance, and are nobody's own
_PROBES = 7
_ROOMY_BYTES = 2**20

Bits = npt.NDArray[np.uint8]


def _stir(values: npt.NDArray[np.uint64]) -> npt.NDArray[np.uint64]:
    values *= np.uint64(0x9E3779B97F4A7C15)
    values ^= values >> np.uint64(31)
    return values


def _probes(lines: Sequence[str], bits: int) -> npt.NDArray[np.uint64]:
    """[probes, lines]: the bits that stand for each line. Part of the file format."""
    lengths = np.fromiter(map(len, lines), np.int64, len(lines))
    starts = lengths.cumsum() - lengths
    codes = code_points("".join(lines)).astype(np.uint64)
    columns = (np.arange(len(codes)) - starts.repeat(lengths)).astype(np.uint64)
    digest = _stir(np.add.reduceat(_stir(_stir(codes + (columns << np.uint64(21)))), starts))
    step = (digest >> np.uint64(32)) | np.uint64(1)
    return (
        (digest >> np.uint64(2)) + np.arange(_PROBES, dtype=np.uint64)[:, None] * step
    ) % np.uint64(bits)


def make_fingerprint(lines: Sequence[str]) -> Bits:
    size = max(min(4 * len(lines), _ROOMY_BYTES), 5 * len(lines) // 4) + 1021
    bits = np.zeros(8 * size, bool)
    for start in range(0, len(lines), 20_000):
        bits[_probes(lines[start : start + 20_000], 8 * size).view(np.int64)] = True
    return np.packbits(bits, bitorder="little")


def find_copies(fingerprints: Sequence[Bits], lines: Sequence[str]) -> list[bool]:
    found = np.zeros(len(lines), bool)
    for bits in fingerprints if lines else ():
        probes = _probes(lines, 8 * len(bits))
        found |= (bits[probes >> np.uint64(3)] >> (probes & np.uint64(7)) & 1).all(0)
    return [
        bool(copied) and len(line) >= SHORTEST for copied, line in zip(found, lines, strict=True)
    ]
