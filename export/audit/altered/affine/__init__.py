"""Propose copies under an affine map: crops, padding, stretches, tilts and subpixel shifts."""
