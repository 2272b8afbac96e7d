"""Train the CNN on whole digits."""

import math
from typing import Any

import torch
from torch.nn.functional import cross_entropy
from tqdm import tqdm

from runtime.metrics import Accuracy

from ..datasets import Dataset
from .network import Cnn

_BATCH = 128
_PEAK_RATE = 4e-3


def train_cnn(train: Dataset, epochs: int, seed: int) -> Cnn:
    torch.manual_seed(seed)
    layout: Any = {"memory_format": torch.channels_last}  # Pooling is far faster in this layout.
    cnn = Cnn().to(**layout)
    images, labels = torch.from_numpy(train.images), torch.from_numpy(train.labels)
    steps = epochs * math.ceil(len(labels) / _BATCH)
    optimiser = torch.optim.AdamW(cnn.parameters(), fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, _PEAK_RATE, total_steps=steps)
    batches = (rows for _ in range(epochs) for rows in torch.randperm(len(labels)).split(_BATCH))
    for rows in tqdm(batches, "Training", total=steps, unit="step", disable=None):
        optimiser.zero_grad()
        cross_entropy(cnn(images[rows]), labels[rows]).backward()
        optimiser.step()
        schedule.step()
    plain = Cnn().eval().requires_grad_(False)
    plain.load_state_dict(cnn.state_dict())
    return plain


def score_cnn(cnn: Cnn, dataset: Dataset) -> Accuracy:
    digits = [cnn(batch).argmax(1) for batch in torch.from_numpy(dataset.images).split(_BATCH)]
    return Accuracy.of(torch.cat(digits).numpy() == dataset.labels)
