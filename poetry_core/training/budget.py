"""How much of a run has been spent."""

from collections.abc import Callable

from poetry_core.modelfile.history import Point
from poetry_core.training.plan import Plan

_SAVE_SECONDS = 0.04


class Budget:
    def __init__(self, plan: Plan, clock: Callable[[], float], began: float) -> None:
        """`began` is the clock's reading before the run was set up, which is paid for too."""
        self._plan, self._clock, self._began = plan, clock, began
        self._set_up = clock() - began
        self.steps, self.epochs = 0, 0.0
        self.look_seconds = 0.0  # what one evaluation takes

    def go_on_from(self, point: Point) -> None:
        self.steps, self.epochs = point.step, point.epochs
        self._began -= point.seconds

    @property
    def seconds(self) -> float:
        return self._clock() - self._began

    @property
    def seconds_left(self) -> float:
        return self._plan.seconds - self.seconds

    @property
    def progress(self) -> float:
        """From 0 to 1, by whichever limit is nearest. Time is kept back for the last look and save."""
        plan = self._plan
        usable = plan.seconds - self._set_up - 1.2 * self.look_seconds - _SAVE_SECONDS
        by_time = (self.seconds - self._set_up) / max(usable, 1e-9)
        by_epochs = self.epochs / plan.epochs + 1e-9  # a sum of shares may fall just short of 1
        return min(max(by_time, self.steps / plan.steps, by_epochs), 1.0)
