"""What the networks share: a resumable training loop, and the steps from it to a bundle."""
