"""Bytes to images as stored, with their labels and where each came from.

`read` and `stream` give digits on the 28×28 grid. `open_source` gives images of any shape.
"""

from .chunks import CHUNK_ROWS, Pictures, Pixels
from .digit_datasets import read, stream, stream_parts
from .examples import Examples, join_if_all
from .folder_labels import folder_class, folder_digit
from .formats.yolo_labels import label_file_of
from .mnist_download import MNIST_WORD, SOURCE_VARIABLE, find_mnist
from .number_datasets import stream_cells, stream_pictures
from .parts import Format, Part, Unread, some_of, split_named_in, words_of
from .sources import Source, SourceName, files_behind, list_splits, open_source

__all__ = [
    "CHUNK_ROWS",
    "MNIST_WORD",
    "SOURCE_VARIABLE",
    "Examples",
    "Format",
    "Part",
    "Pictures",
    "Pixels",
    "Source",
    "SourceName",
    "Unread",
    "files_behind",
    "find_mnist",
    "folder_class",
    "folder_digit",
    "join_if_all",
    "label_file_of",
    "list_splits",
    "open_source",
    "read",
    "some_of",
    "split_named_in",
    "stream",
    "stream_cells",
    "stream_parts",
    "stream_pictures",
    "words_of",
]
