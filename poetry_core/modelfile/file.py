"""The model file: one safetensors file, described in docs/model-file.md. Nothing is unpickled, and
nothing that a file claims is believed until its tensors bear it out."""

import json
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import torch
from pydantic import ConfigDict, TypeAdapter
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from poetry_core import outputs
from poetry_core.modelfile.history import Run
from poetry_core.modelfile.migrations import FORMAT_VERSION, migrate_header, migrate_tensors
from poetry_core.modelfile.model import Model, Style, Theme
from poetry_core.models.base import LanguageModel
from poetry_core.models.build import count_parameters, make_network
from poetry_core.models.config import SOUNDS, NetworkConfig
from poetry_core.models.network import Network
from poetry_core.models.ngram import Ngram
from poetry_core.models.vocabulary import Vocabulary
from poetry_core.poem.script import han_only
from poetry_core.text import InputError

_HALF_LIMIT = torch.finfo(torch.float16).max


@dataclass(frozen=True)
class Header:
    __pydantic_config__ = ConfigDict(allow_inf_nan=False)

    format_version: int  # as the file has it
    config: NetworkConfig
    vocabulary: str
    openings: str
    runs: list[Run]
    frame_steps: list[int]
    themes: tuple[Theme, ...] = ()


def _compact(tensor: Tensor) -> Tensor:
    tensor = tensor.detach().cpu().contiguous()
    return tensor.half().clamp_(-_HALF_LIMIT, _HALF_LIMIT) if tensor.is_floating_point() else tensor


def save_model(model: Model, path: str | Path) -> None:
    """A failed write leaves the old file."""
    tensors = {f"network.{name}": value for name, value in model.network.state_dict().items()}
    tensors |= {
        f"fingerprint.{index}": torch.from_numpy(bits)
        for index, bits in enumerate(model.fingerprints)
    }
    tensors |= {"counts": model.counts, "frames": model.frames}
    header = Header(
        FORMAT_VERSION,
        model.config,
        model.vocabulary.characters,
        model.openings,
        model.runs,
        model.frame_steps,
    )
    if model.style:
        tensors["style_lift"] = model.style.lift
        header = replace(header, themes=model.style.themes)
    metadata = {"tuiqiao": json.dumps(asdict(header), ensure_ascii=False, separators=(",", ":"))}
    with outputs.writing(Path(path), outputs.MODEL) as scratch:
        scratch.write_bytes(
            save({name: _compact(value) for name, value in tensors.items()}, metadata)
        )


def _damaged(path: Path, cause: object) -> InputError:
    detail = " ".join(str(cause).split())[:160]
    return InputError(
        f"{path.name} is damaged or is not a Tuiqiao model ({detail}).",
        f"{path.name} 已损坏，或不是推敲的模型文件（{detail}）。",
    )


def read_header(path: Path) -> Header:
    if not path.is_file():
        raise InputError(f"{path}: no such model file.", f"{path}：找不到模型文件。")
    try:
        with safe_open(path, "pt") as file:
            stored = json.loads((file.metadata() or {})["tuiqiao"])
        version = stored["format_version"]
        _require(version >= 1, "bad version")
        if version <= FORMAT_VERSION:
            return TypeAdapter(Header).validate_python(migrate_header(stored))
    except (SafetensorError, ValueError, KeyError, TypeError, RecursionError) as error:
        raise _damaged(path, error) from None
    raise InputError(
        f"{path.name} was saved by a newer Tuiqiao (format {version}). Upgrade to open it.",
        f"{path.name} 由更新版本的推敲保存（格式 {version}），请升级后再打开。",
    )


def _require(condition: object, cause: str) -> None:
    if not condition:
        raise ValueError(cause)


def _network(config: NetworkConfig, size: int, weights: dict[str, Tensor]) -> LanguageModel:
    network: LanguageModel
    _require(
        all(not w.is_floating_point() or (w.abs() <= _HALF_LIMIT).all() for w in weights.values()),
        "a weight is not a number",
    )
    if config.arch == "ngram":
        keys, counts = weights["trigrams"].long(), weights["counts"].int()
        _require(weights["embedding"].shape == (size, config.embedding), "its sizes do not match")
        _require(keys.ndim == 1 and keys.shape == counts.shape and counts.min() > 0, "bad counts")
        _require(
            keys[0] >= 0 and keys[-1] < size**3 and (keys.diff() > 0).all() and (keys % size).all(),
            "bad keys",
        )
        network = Ngram(config, size, keys, counts)
    else:
        held = sum(value.numel() for value in weights.values())
        _require(count_parameters(config, size) <= held, "it claims more weights than it holds")
        sounds = weights.get("sounds", torch.zeros(1))
        _require(sounds.min() >= 0 and sounds.max() < SOUNDS, "bad rhyme numbers")
        network = make_network(config, size)
        if isinstance(network, Network) and network.followers:
            keys, counts = weights["followers.keys"], weights["followers.counts"]
            _require(keys.ndim == 1 and keys.shape == counts.shape, "bad counts")
            _require(keys.min() >= 0 and counts.min() > 0, "bad counts")
            network.followers.set_counts(keys, counts)
    network.load_state_dict(weights)
    return network.eval()


def _style(header: Header, lift: Tensor | None) -> Style | None:
    if lift is None:
        return None
    _require(lift.shape == (len(header.vocabulary) + 1,) and lift.isfinite().all(), "bad style")
    _require(len(header.themes) <= 1000, "bad style")
    for theme in header.themes:
        text = theme.title + "".join(theme.words)
        _require(theme.words and all(theme.words) and han_only(text[:100]) == text, "bad style")
    return Style(header.themes, lift.float())


def load_model(path: str | Path) -> Model:
    path = Path(path)
    header = read_header(path)
    characters = header.vocabulary
    try:
        with safe_open(path, "pt") as file:
            # Cloned, or they would map the file, which a run in progress goes on replacing.
            tensors = {name: file.get_tensor(name).clone() for name in sorted(file.keys())}
        tensors = migrate_tensors(tensors, header.format_version)
        _require(characters and han_only(characters) == characters, "bad vocabulary")
        _require(
            len(set(characters)) == len(characters) and set(header.openings) <= set(characters),
            "bad vocabulary",
        )
        vocabulary = Vocabulary(characters)
        weights = {
            name.removeprefix("network."): value
            for name, value in tensors.items()
            if name.startswith("network.")
        }
        prints = [value for name, value in tensors.items() if name.startswith("fingerprint.")]
        counts, frames = tensors["counts"].long(), tensors["frames"].float()
        _require(
            all(bits.dtype == torch.uint8 and bits.ndim == 1 and len(bits) for bits in prints),
            "bad fingerprint",
        )
        _require(counts.shape == (vocabulary.size,) and counts.min() >= 0, "bad counts")
        _require(
            frames.ndim == 3
            and len(frames) == len(header.frame_steps)
            and frames.shape[1] < vocabulary.size
            and frames.isfinite().all(),
            "bad frames",
        )
        network = _network(header.config, vocabulary.size, weights)
        style = _style(header, tensors.get("style_lift"))
    except (SafetensorError, ValueError, KeyError, IndexError, RuntimeError) as error:
        raise _damaged(path, error) from None
    if header.runs and not header.runs[-1].parameters:  # format 1 did not record it
        header.runs[-1].parameters = sum(weights.numel() for weights in network.parameters())
    fingerprints = [bits.numpy() for bits in prints]
    return Model(
        network,
        vocabulary,
        counts,
        header.openings,
        fingerprints,
        header.runs,
        frames,
        header.frame_steps,
        style,
    )
