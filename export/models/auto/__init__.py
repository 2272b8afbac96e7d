"""The default model: a switch that sends each image to `points` or to `digits`."""
