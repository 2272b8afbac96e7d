"""Read data sets from files and folders, in any supported format.

`read` and `stream` return 28×28 digits with their labels. `open_source` is the lower-level
interface, for images of any shape.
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
