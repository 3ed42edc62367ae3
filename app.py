"""Run `python app.py` to start the web app. A Hugging Face Space starts from this file too."""

import os

if "SPACES_ZERO_GPU" in os.environ:
    import spaces  # before torch, as ZeroGPU asks

    @spaces.GPU  # type: ignore[untyped-decorator]
    def _unused() -> None:
        """ZeroGPU starts only an app that has a GPU function. Tuiqiao runs on its CPUs."""


if __name__ == "__main__":
    from poetry_core.ui.server import launch

    launch()
