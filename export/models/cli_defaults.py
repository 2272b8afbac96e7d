"""Sizes that `--help` states, kept apart so that it loads no heavy library."""

POINTS_EPOCHS = 1500
DIGITS_EPOCHS = 40
NUMBERS_EPOCHS = 260
TUNING_EPOCHS = 25
MOST_DRAWINGS = 2_000_000  # The pen holds them at once, and so many take 1.6 GB.
