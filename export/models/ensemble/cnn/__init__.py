"""The olympiad's CNN: its layers, its checkpoint file and its training."""
