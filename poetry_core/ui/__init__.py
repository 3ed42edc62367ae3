"""The Gradio app. Handlers turn widget values into one core call, and its result into a view."""
