"""A `Hand` draws one style's strokes with random variation, sized and centred as in MNIST."""

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.linalg import block_diag

from runtime.contract import SIDE

from .styles import Style

BOX = 20  # MNIST fits a digit into a square of this side, then centres it by mass.
PEN_WIDTH, WIDEST_PEN = 2.7, 6.0  # The median and the limit, in pixels.
DAB_SPACING = 0.45  # A stroke is a row of round dabs, this far apart in a style's units.
DRAWN_AT_ONCE = 256  # So many stay in the processor's cache.

# How a drawing strays from its style. The first four vary as a whole: ([mean,] deviation).
STRETCH, SLANT, TILT, BOLDNESS = (0.1, 0.18), (0.19, 0.27), (-0.03, 0.1), 0.27
GLOBAL_LATENTS = 4
BEND, BEND_REACH = 0.68, 4.0  # A smooth warp: each knot of a grid pushes the points near it.
KNOTS = np.mgrid[-1:9:4j, -1:11:5j].reshape(2, -1).T
FULL_LENGTH = 20  # A shorter path than this, such as a 1's, bends less.
JITTER = 0.22  # Of each point.
OVERSHOOT = 1.3  # Of each loose end, along its stroke.
SLOPPINESS = 0.3  # Of the logarithm of a factor on the bend, the jitter and the overshoot.
SHARED = GLOBAL_LATENTS + 2 * len(KNOTS)  # The first latents mean the same in every style.


class Hand:
    """A style, and how its drawings vary.

    A drawing is set by a column of latent variables: four for the whole digit, then the knots'
    pushes, the points' jitter and the ends' overshoot. They start as standard normal. Fitting
    changes their `mean` and `spread` (a root of the covariance), and the style's `share`.
    """

    def __init__(self, style: Style) -> None:
        try:
            strokes = [
                np.array([point.split(",") for point in stroke.split()], float)
                for stroke in style.path.split("|")
            ]
            self.curve = block_diag(*map(spline_weights, strokes))  # Dabs × points.
        except ValueError as error:
            raise ValueError(
                f"{style.name}: each stroke must be distinct points, as x,y"
            ) from error
        self.style, self.share = style, style.share
        self.points = np.concatenate(strokes).T[:, :, None]  # 2 × points × 1.
        self.moves = point_moves(strokes) * min(1, len(self.curve) * DAB_SPACING / FULL_LENGTH)
        self.mean = np.zeros(GLOBAL_LATENTS + self.moves.shape[1])
        self.spread = np.eye(len(self.mean))

    def latents(self, count: int, rng: np.random.Generator, variation: float = 1.0) -> np.ndarray:
        """Random latents: a column for each of `count` drawings."""
        noise = variation * rng.standard_normal((len(self.mean), count))
        noise[GLOBAL_LATENTS:] *= rng.lognormal(0, SLOPPINESS, count)
        return np.asarray(self.mean[:, None] + self.spread @ noise)

    def dabs(self, latents: np.ndarray) -> np.ndarray:
        """Where the pen goes, in the style's units: x and y, each dabs×drawings."""
        means, deviations = np.transpose([STRETCH, SLANT, TILT])[:, :, None]
        stretch, slant, tilt = means + deviations * latents[:3]
        shifts = np.stack(np.split(self.moves @ latents[GLOBAL_LATENTS:], 2))  # Of x, and of y.
        x, y = self.curve @ (self.points + shifts)
        return np.array([x := x * np.exp(stretch) - slant * y, y + tilt * x], np.float32)

    def depths(self, latents: np.ndarray, width: float = PEN_WIDTH) -> np.ndarray:
        """How far inside the stroke each pixel lies, or outside if negative: 784×drawings."""
        pen = np.minimum(width * np.exp(BOLDNESS * latents[3]), WIDEST_PEN).astype(np.float32)
        return np.asarray(pen / 2 - distances_to(place_on_grid(self.dabs(latents), pen)))


def spline_weights(stroke: np.ndarray) -> np.ndarray:
    """The matrix that takes a stroke's points to evenly spaced dabs on the curve through them."""
    along = np.append(0, np.linalg.norm(np.diff(stroke, axis=0), axis=1).cumsum())
    spline = CubicSpline(along, np.eye(len(stroke)), bc_type="natural")
    return np.asarray(spline(np.linspace(0, along[-1], int(along[-1] / DAB_SPACING) + 2)))


def point_moves(strokes: list[np.ndarray]) -> np.ndarray:
    """How each latent (a column) moves every point's x, then every point's y."""
    points = np.concatenate(strokes)
    bend = np.exp(-((points[:, None] - KNOTS) ** 2).sum(axis=2) / BEND_REACH**2)
    bend *= BEND / np.linalg.norm(bend, axis=1, keepdims=True)
    # Near points jitter together, so corners and closed loops stay joined.
    gaps = ((points[:, None] - points) ** 2).sum(axis=2)
    jitter = JITTER * np.linalg.cholesky(np.exp(-gaps / 2) + 1e-6 * np.eye(len(points)))
    columns = [block_diag(bend, bend), block_diag(jitter, jitter)]
    for stroke in strokes:
        for end, neighbour in ((stroke[0], stroke[1]), (stroke[-1], stroke[-2])):
            is_end = (points == end).all(axis=1)
            if is_end.sum() == 1:  # A loose end: no other point is there.
                outward = (end - neighbour) / np.linalg.norm(end - neighbour)
                columns.append(OVERSHOOT * np.outer(outward, is_end).reshape(-1, 1))
    return np.hstack(columns)


def place_on_grid(dabs: np.ndarray, pen: np.ndarray) -> np.ndarray:
    """Fit dabs (2×dabs×drawings) into the box, then centre their mass to the nearest pixel."""
    dabs = dabs - dabs.min(axis=1, keepdims=True)
    dabs = dabs * (BOX - pen) / dabs.max(axis=(0, 1)) + (pen - 1) / 2
    # A step's ink goes by its length. A step far longer than most is the pen in the air.
    steps = np.linalg.norm(np.diff(dabs, axis=1), axis=0)
    ink = np.minimum(steps, 2 * steps.mean(axis=0))
    centre = (ink * (dabs[:, 1:] + dabs[:, :-1]) / 2).sum(axis=1) / ink.sum(axis=0)
    return np.asarray(dabs + np.rint(SIDE / 2 - centre)[:, None])


def distances_to(dabs: np.ndarray) -> np.ndarray:
    """From each pixel to each drawing's nearest dab. Past 15 pixels, only roughly."""
    # In eighths of a pixel, the squares fit 16 bits, which halves the time.
    lines = 8 * np.arange(SIDE, dtype=np.int16)[:, None]
    offsets = lines - np.rint(8 * dabs[:, :, None]).astype(np.int16)
    across, down = np.square(offsets.clip(-127, 127))
    squares = np.vstack([(across + down[:, [row]]).min(axis=0) for row in range(SIDE)])
    return np.asarray(np.sqrt(squares) / 8)
