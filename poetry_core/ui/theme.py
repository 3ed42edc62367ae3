"""Paper and ink. Gradio's own colours are pointed at the variables in assets/page.css."""

import gradio as gr

_SERIF = (
    "Iowan Old Style",
    "Palatino Linotype",
    "Georgia",
    "Songti SC",
    "Noto Serif CJK SC",
    "Noto Serif SC",
    "Source Han Serif SC",
    "STSong",
    "SimSun",
    "serif",
)
_COLOURS = {
    "var(--ground)": "body_background_fill background_fill_secondary",
    "var(--paper)": "background_fill_primary input_background_fill checkbox_background_color button_secondary_background_fill checkbox_label_background_fill checkbox_label_background_fill_selected block_label_background_fill",
    "var(--wash)": "button_secondary_background_fill_hover checkbox_label_background_fill_hover color_accent_soft",
    "transparent": "block_background_fill panel_background_fill",
    "var(--ink)": "body_text_color button_secondary_text_color checkbox_label_text_color checkbox_label_text_color_selected",
    "var(--faint)": "body_text_color_subdued block_title_text_color block_label_text_color",
    "var(--rule)": "border_color_primary input_border_color button_secondary_border_color checkbox_border_color checkbox_label_border_color",
    "var(--seal)": "slider_color input_border_color_focus checkbox_background_color_selected checkbox_border_color_selected checkbox_label_border_color_selected loader_color link_text_color",
    "#a93723": "button_primary_background_fill button_primary_border_color",
    "#932e1c": "button_primary_background_fill_hover",
    "#fff8ec": "button_primary_text_color",
}


def theme() -> gr.themes.Base:
    base = gr.themes.Base(
        neutral_hue="stone",
        primary_hue="red",
        radius_size="sm",
        font=_SERIF,
        font_mono=("ui-monospace", "Consolas", "monospace"),
    )
    colours = {
        name + mode: colour
        for colour, names in _COLOURS.items()
        for name in names.split()
        for mode in ("", "_dark")
    }
    return base.set(
        **colours,
        color_accent="var(--seal)",
        block_border_width="0px",
        block_padding="4px 2px",
        block_shadow="none",
        input_border_width="1px",
        button_border_width="1px",
        checkbox_label_border_width="1px",
        checkbox_label_padding="4px 9px",
        layout_gap="14px",
        form_gap_width="10px",
    )
