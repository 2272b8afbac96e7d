"""The method written plainly on scipy, torch and scikit-learn, sharing no code with the package.

It is the benchmark's slow peer and the tests' oracle. It has no whole-digit switch.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from scipy import ndimage
from sklearn.svm import SVC
from torch import nn

Array = NDArray[Any]


class PlainCnn(nn.Module):
    """Gives the features and the logits."""

    def __init__(self, checkpoint: Path) -> None:
        super().__init__()
        first = nn.Conv2d(1, 16, 3, padding=1), nn.ReLU(), nn.MaxPool2d(2)
        second = nn.Conv2d(16, 32, 3, padding=1), nn.ReLU(), nn.MaxPool2d(2)
        dense = nn.Flatten(), nn.Linear(1568, 128), nn.ReLU(), nn.Linear(128, 10)
        self.net = nn.Sequential(*first, *second, *dense)
        self.load_state_dict(torch.load(checkpoint, weights_only=True))
        self.eval().requires_grad_(False)

    def forward(self, images: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        features = (images - 0.1307) / 0.3081
        *trunk, head = self.net
        for layer in trunk:
            features = layer(features)
        return features, head(features)


class PlainEnsemble:
    """Takes float32 images, N×1×28×28."""

    def __init__(
        self,
        checkpoint: Path,
        images: Array,
        labels: Array,
        sigmas: Sequence[float] = (0.9, 1.5),
        cs: Sequence[float] = (10, 1),
        weights: Sequence[float] = (1, 0.4, 1.25, 0.3),
    ) -> None:
        self.cnn = PlainCnn(checkpoint)
        self.blur_sigma, self.weights = sigmas[1], np.array(weights)
        rows = []
        for digit in range(10):
            total = images[labels == digit, 0].astype(np.float64).sum(axis=0)
            cells = ndimage.gaussian_filter(total, sigmas[0]).ravel() + 0.001
            rows.append(np.log(cells / cells.sum()))
        self.log_density = np.array(rows)
        self.blur_svc = SVC(C=cs[0], gamma="scale").fit(self.blur(images), labels)
        self.feature_svc = SVC(C=cs[1], gamma="scale").fit(self.look(images)[0], labels)

    def run_cnn(self, images: Array) -> list[Array]:
        outputs = [self.cnn(chunk) for chunk in torch.from_numpy(images).split(256)]
        return [torch.cat(parts).numpy() for parts in zip(*outputs, strict=True)]

    def run_svcs(self, blurred: Array, features: Array) -> list[Array]:
        return [
            self.blur_svc.decision_function(blurred),
            self.feature_svc.decision_function(features),
        ]

    def blur(self, images: Array) -> Array:
        sigmas = 0, 0, self.blur_sigma, self.blur_sigma
        return ndimage.gaussian_filter(images, sigmas).reshape(len(images), -1)

    def look(self, images: Array) -> tuple[Array, Array]:
        """The three views' features, and the last view's logits."""
        views = [images, *(ndimage.maximum_filter(images, (1, 1, size, size)) for size in (3, 5))]
        features, logits = self.run_cnn(np.concatenate(views))
        return np.hstack(np.split(features, 3)), logits[-len(images) :]

    def shares(self, images: Array) -> Array:
        """N × members × 10."""
        features, logits = self.look(images)
        density = np.sqrt(images.reshape(len(images), -1)) @ self.log_density.T
        scores = np.stack([density, *self.run_svcs(self.blur(images), features), logits], axis=1)
        standard = (scores - scores.mean(2, keepdims=True)) / (scores.std(2, keepdims=True) + 1e-9)
        return np.asarray(standard * self.weights[:, None])

    def predict(self, images: Array) -> Array:
        return np.asarray(self.shares(images).sum(axis=1).argmax(axis=1))
