"""The layers, named as the olympiad's checkpoint names them."""

from torch import Tensor, nn

from runtime.contract import DIGITS

FEATURES = 128
MEAN, SPREAD = 0.1307, 0.3081  # Of MNIST's pixels.


class Cnn(nn.Module):
    """Logits for images from 0 to 1."""

    def __init__(self) -> None:
        super().__init__()
        self.net = nn.Sequential(
            nn.Conv2d(1, 16, 3, padding=1),
            nn.ReLU(),
            nn.MaxPool2d(2),
            nn.Conv2d(16, 32, 3, padding=1),
            nn.ReLU(),
            nn.MaxPool2d(2),
            nn.Flatten(),
            nn.Linear(32 * 7 * 7, FEATURES),
            nn.ReLU(),
            nn.Linear(FEATURES, DIGITS),
        )

    def forward(self, images: Tensor) -> Tensor:
        logits: Tensor = self.net((images - MEAN) / SPREAD)
        return logits
