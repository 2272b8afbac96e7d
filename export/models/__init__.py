"""One folder for each model: its network, its training and its graphs."""
