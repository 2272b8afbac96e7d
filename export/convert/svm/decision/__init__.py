"""The SVM itself: its margins, votes, labels and probabilities."""
