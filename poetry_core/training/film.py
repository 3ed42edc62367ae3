"""The film of a run: the commonest characters' vectors at a few moments."""

import torch

from poetry_core.modelfile.model import Model

_CHARACTERS = 200
_MOMENTS = (0.0, 0.003, 0.01, 0.03, 0.06, 0.1, 0.2, 0.4, 0.7, 1.0)  # of the run's progress


def is_frame_due(model: Model, progress: float) -> bool:
    taken = len(model.frame_steps)
    return taken < len(_MOMENTS) and progress >= _MOMENTS[taken]


def take_frame(model: Model, step: int) -> None:
    frame = model.network.vectors()[None, 1 : _CHARACTERS + 1].cpu().nan_to_num()
    model.frames = torch.cat((model.frames, frame)) if model.frame_steps else frame
    model.frame_steps.append(step)
