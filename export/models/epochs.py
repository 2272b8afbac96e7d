"""Sizes that `--help` states, kept apart so that it loads no heavy library."""

POINTS_EPOCHS = 1500
DIGITS_EPOCHS = 50
NUMBERS_EPOCHS = 550
MOST_DRAWINGS = 2_000_000  # The pen holds them at once, and so many take 1.6 GB.
