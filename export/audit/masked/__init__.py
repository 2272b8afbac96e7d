"""Masked copies: a few visible pixels that all agree with a whole image."""
