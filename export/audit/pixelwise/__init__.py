"""Exact and near copies: same-size images, compared pixel by pixel."""
