"""Pictures of results. This loads matplotlib, so commands import it only for `--plot`.

Plots share their colours through matplotlib's own names for them: "C0", "C1" and so on.
"""

from .figures import saved_figure, shorten, show_image

__all__ = ["saved_figure", "shorten", "show_image"]
