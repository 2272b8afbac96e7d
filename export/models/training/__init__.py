"""What `points` and `digits` share: one resumable trainer, and one route to a bundle."""
