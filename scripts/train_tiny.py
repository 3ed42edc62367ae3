"""Train the small networks for the Inside tab. They start from noise, so that their maps show the
learning.

python scripts/train_tiny.py
"""

import poetry_core
from poetry_core.corpus.download import get
from poetry_core.paths import SHIPPED_MODEL
from poetry_core.poem.record import FORM_OF_SHAPE
from scripts.splits import split_off_test

if __name__ == "__main__":
    poems, _ = split_off_test([poem for poem in get("tang") if poem.shape in FORM_OF_SHAPE])
    for arch, layers in (("rnn", 1), ("lstm", 1), ("transformer", 2)):
        model = poetry_core.train(
            poems,
            out=SHIPPED_MODEL.with_stem(f"tiny-{arch}"),
            arch=arch,
            steps=3000,
            batch=768,
            embedding=32,
            hidden=48,
            layers=layers,
            dropout=0.0,
            random_start=True,
            without=("followers",),
        )
        print(arch, f"held-out perplexity {model.runs[-1].perplexity:.0f}")
