"""The olympiad's CNN: its layers, its checkpoint file and its training."""

DEFAULT_EPOCHS = 6  # Here, so that the command's help needs no torch.
