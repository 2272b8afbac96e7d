"""The default model: a gate that passes some images from `points` on to `digits`."""
