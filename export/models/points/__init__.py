"""The points model: one small network for any number of visible pixels."""
