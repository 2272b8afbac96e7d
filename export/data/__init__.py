"""Training sets, and the masks that are drawn from them. Nothing here needs torch."""
