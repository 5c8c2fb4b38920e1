"""Saving a matplotlib figure."""

import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any

from learnopt.core.errors import check_choice
from learnopt.io.files import replacing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PLOT_SUFFIXES = (".png", ".svg")
_PNG: dict[str, Any] = {"metadata": {"Software": "learnopt"}, "pil_kwargs": {"compress_level": 3}}


def save_figure(figure: "Figure", path: Path) -> "Figure":
    """Write PNG or SVG, by extension."""
    check_choice("plot extension", path.suffix.lower(), PLOT_SUFFIXES)
    with replacing(path) as scratch, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        options = _PNG if path.suffix.lower() == ".png" else {}
        figure.savefig(scratch, dpi=150, bbox_inches="tight", **options)
    return figure
