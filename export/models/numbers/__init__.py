"""The numbers model: a finder and a line reader, trained on generated scenes."""
