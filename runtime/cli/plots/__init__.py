"""Plots of results. This loads matplotlib, so commands import it only for `--plot`.

All plots use one colour cycle, through matplotlib's names "C0", "C1" and so on.
"""

from .figures import saved_figure, shorten, show_image

__all__ = ["saved_figure", "shorten", "show_image"]
