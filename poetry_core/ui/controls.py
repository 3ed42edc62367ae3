"""What a control's value may be. It comes from a browser, and may be the 2 of a 20 being typed."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gradio as gr

Control = Any  # a textbox, slider, number, checkbox, radio, dropdown or file input
Updates = dict[Any, Any]  # new values, or gr.update(…), by component

CONTROLS = (gr.Textbox, gr.Slider, gr.Number, gr.Checkbox, gr.Radio, gr.Dropdown, gr.CheckboxGroup)


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and abs(value) < 2**63 and math.isfinite(value)


def _texts(value: object) -> list[str]:
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []


def _is_upload(control: Control, path: str) -> bool:
    """A browser may name no other file of the server's."""
    return (
        "\0" not in path
        and Path(path).resolve().parent.parent == Path(control.GRADIO_CACHE).resolve()
    )


def is_listed(control: Control, value: object) -> bool:
    return any(value == choice for _, choice in control.choices)


def _within_range(slider: gr.Slider, value: Any) -> Any:
    number = value if _is_number(value) else slider.value
    number = min(max(number, slider.minimum), slider.maximum)
    return round(number) if isinstance(slider.step, int) else number


def _text(control: Control, value: Any) -> str:
    if isinstance(value, str):
        return value.encode(errors="replace").decode()  # JSON allows half a surrogate pair
    return (control.value or "") if isinstance(control, gr.Dropdown) else ""


def accepted(control: Control, value: Any) -> Any:
    """The nearest value that the control can hold to what a browser sent."""
    match control:
        case gr.File() | gr.UploadButton():
            return [path for path in _texts(value) if _is_upload(control, path)]
        case gr.Slider():
            return _within_range(control, value)
        case gr.Number():
            return round(value) if _is_number(value) else control.value
        case gr.Checkbox():
            return value is True
        case gr.Radio():
            return value if is_listed(control, value) else control.value
        case gr.CheckboxGroup() | gr.Dropdown(multiselect=True):
            return _texts(value)
    return _text(control, value)


def default(control: Control) -> Any:
    return accepted(control, control.value)


def name_of(component: Any) -> str:
    """Every control that has a name of its own is saved and restored (ui/settings.py)."""
    return str(component.elem_id or f"#{component._id}")


def new_values(updates: Updates) -> dict[Control, Any]:
    values = {}
    for component, update in updates.items():
        if isinstance(component, CONTROLS) and (not isinstance(update, dict) or "value" in update):
            values[component] = update["value"] if isinstance(update, dict) else update
    return values


def _folds_around(control: Control) -> Iterator[gr.Accordion]:
    while control := control.parent:
        if isinstance(control, gr.Accordion):
            yield control


def opened_folds(updates: Updates) -> Updates:
    """A value that the person did not set just now is never left inside a closed panel."""
    return {
        fold: gr.update(open=True)
        for control, value in new_values(updates).items()
        if value != default(control) and control.elem_id
        for fold in _folds_around(control)
    }
