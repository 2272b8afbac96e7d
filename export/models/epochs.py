"""How long the shipped networks were trained. Kept apart, so that `--help` needs no torch."""

POINTS_EPOCHS = 1500
DIGITS_EPOCHS = 36
NUMBERS_EPOCHS = 550
