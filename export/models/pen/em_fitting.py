"""Fit the pen to labelled masks, by expectation–maximisation over random drawings."""

import numpy as np
from scipy import special

from runtime.contract import DIGITS

from ...data.stroke_variation import SHARED, Hand
from ...data.styles import STYLES
from .likelihood import Gallery, sample_latents

ROUNDS, DRAWINGS_PER_ROUND = 4, 5000  # For each digit.
# Priors, since a digit has only fifty masks. Each weighs as much as this many masks.
PRIOR_DIGIT_MEAN, PRIOR_STYLE_MEAN, PRIOR_SPREAD, PRIOR_SHARE = 12, 16, 25, 60


def fit_hands(masks: np.ndarray, labels: np.ndarray, rng: np.random.Generator) -> list[list[Hand]]:
    """Each digit's hands, fitted to its masks (rows of 784 grey levels)."""
    fitted = [[Hand(style) for style in STYLES if style.digit == digit] for digit in range(DIGITS)]
    for digit, hands in enumerate(fitted):
        for _ in range(ROUNDS):
            latents = sample_latents(hands, DRAWINGS_PER_ROUND, rng)
            update_hands(hands, latents, credit_drawings(hands, latents, masks[labels == digit]))
    return fitted


def credit_drawings(
    hands: list[Hand], latents: list[np.ndarray], masks: np.ndarray
) -> list[np.ndarray]:
    """The E-step: each mask splits one vote among the drawings. Gives each hand's votes."""
    gallery = Gallery(hands, latents)
    votes = np.zeros(len(gallery.log_areas))
    for mask in masks:
        near, log_likelihoods = gallery.match(mask)
        votes[near] += special.softmax(log_likelihoods)
    return np.split(votes, np.cumsum([columns.shape[1] for columns in latents])[:-1])


def update_hands(hands: list[Hand], latents: list[np.ndarray], votes: list[np.ndarray]) -> None:
    """The M-step: move a digit's hands toward the drawings that won votes."""
    mask_count = sum(weights.sum() for weights in votes)
    sums = [columns @ weights for columns, weights in zip(latents, votes, strict=True)]
    digit_mean = sum(total[:SHARED] for total in sums) / (mask_count + PRIOR_DIGIT_MEAN)
    all_shares = sum(hand.style.share for hand in hands)
    scatter = PRIOR_SPREAD * np.eye(SHARED)
    for hand, columns, weights, total in zip(hands, latents, votes, sums, strict=True):
        total[:SHARED] += PRIOR_STYLE_MEAN * digit_mean  # A rare style follows its digit's others.
        # The mean latents and the share follow the votes, held back by the starting values.
        hand.mean = total / (weights.sum() + PRIOR_STYLE_MEAN)
        hand.share = weights.sum() + PRIOR_SHARE * hand.style.share / all_shares
        offsets = columns[:SHARED] - hand.mean[:SHARED, None]
        scatter += (offsets * weights) @ offsets.T
    for hand in hands:  # A digit's styles pool their scatter, for one covariance.
        hand.spread[:SHARED, :SHARED] = np.linalg.cholesky(scatter / (mask_count + PRIOR_SPREAD))
