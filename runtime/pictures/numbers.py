"""Run the `numbers` model on a list of pictures."""

from collections.abc import Iterator, Sequence
from threading import Lock
from typing import Any

from ..contract import LINE_HEIGHT, UNUSABLE, Content
from ..files import DECODING_ERRORS, cause_of
from ..geometry import Box
from ..number_engine import NumberEngine, Observation
from ..reading import Reading, interpret
from ..threads import for_each_chunk
from .loading import Picture, load, load_in_batches, path_prefix


def read_numbers(
    pictures: Sequence[Any], engine: NumberEngine, length: int | None, threads: int
) -> list[Reading]:
    """The implementation of `NumberReader.read`."""
    readings: dict[int, Reading] = {}
    lock = Lock()

    def read(indices: range) -> None:
        faults: dict[int, str] = {}
        for loaded in load_in_batches(pictures, indices, lock, faults):
            for index, picture, observation in observe(loaded, engine, faults):
                readings[index] = interpret(_at_full_size(observation, picture), length)
        for index, cause in faults.items():
            readings[index] = Reading("", 0.0, UNUSABLE, path_prefix(pictures[index]) + cause)

    for_each_chunk(read, len(pictures), threads)
    return [readings[index] for index in range(len(pictures))]


def observe(
    pictures: dict[int, Picture], engine: NumberEngine, faults: dict[int, str]
) -> Iterator[tuple[int, Picture, Observation]]:
    """Run the networks on a batch of pictures.

    If a downscaled JPEG shows no number, or too small a one, it is decoded at full size and run
    again.
    """
    observations = engine.observe([picture.pixels for picture in pictures.values()])
    for (index, picture), observation in zip(pictures.items(), observations, strict=True):
        box, is_number = observation.box, observation.contents[Content.NUMBER] > 0.5
        if picture.file is None or (is_number and box and box.height >= LINE_HEIGHT):
            yield index, picture, observation
            continue
        try:
            whole = load(picture.file, whole=True)
        except DECODING_ERRORS as error:
            faults[index] = cause_of(error)
        else:
            yield from observe({index: whole}, engine, faults)


def _at_full_size(observation: Observation, picture: Picture) -> Observation:
    if observation.box is None or picture.reduction == 1:
        return observation
    return observation._replace(box=Box(*(picture.reduction * edge for edge in observation.box)))
