"""The digits model: a small CNN for whole digits by anyone."""
