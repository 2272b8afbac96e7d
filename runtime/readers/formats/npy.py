"""NPY, numpy's format for one array. It is streamed, and never unpickled."""

import io
import math
import tokenize
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...contract import Array
from ...errors import InputError
from ...files import File
from ...files.limits import check_size
from ..chunks import read_rows

SIGNATURE = b"\x93NUMPY"
_LONGEST_HEADER = 10_000  # numpy's own limit, which it checks only once it has read the header.
_VALUES_AT_ONCE = 2**20


@dataclass(frozen=True)
class NpyArray:
    """An NPY file's header. `rows` reads the values, which begin at the offset `start`."""

    file: File
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    fortran_order: bool
    start: int

    @classmethod
    def of(cls, file: File) -> NpyArray:
        with file.open() as content:
            header = io.BytesIO(content.read(_LONGEST_HEADER))
        layout = np.lib.format
        try:
            major, _ = layout.read_magic(header)
            read = layout.read_array_header_1_0 if major == 1 else layout.read_array_header_2_0
            shape, fortran_order, dtype = read(header)
        except (SyntaxError, TypeError, ValueError, tokenize.TokenError) as error:
            raise InputError("has a damaged, truncated or overlong array header") from error
        if min(shape, default=0) < 0:
            raise InputError("has a damaged array header")
        return cls(file, shape, dtype, fortran_order, header.tell())

    @property
    def name(self) -> str:
        return self.file.place[-1].removesuffix(".gz").removesuffix(".npy")

    @property
    def nbytes(self) -> int:
        return math.prod(self.shape) * self.dtype.itemsize

    def rows(self, count: int, shape: tuple[int, ...], step: int) -> Iterator[Array]:
        """Its values as `count` rows of `shape`, `step` rows at a time."""
        if self.dtype.hasobject:
            raise InputError(
                "holds pickled Python objects, which are never loaded: save plain numbers"
            )
        check_size(self.nbytes)
        with self.file.open() as content:
            content.seek(self.start)
            if not self.fortran_order:
                yield from read_rows(content, self.dtype, count, shape, step)
                return
            # Fortran order spreads each row over the whole file.
            values = bytearray()
            for run in read_rows(content, self.dtype, math.prod(self.shape), (), _VALUES_AT_ONCE):
                values += run.tobytes()
        whole = np.frombuffer(values, self.dtype).reshape(self.shape, order="F")
        whole = whole.reshape(count, *shape)
        for first in range(0, count, step):
            yield np.ascontiguousarray(whole[first : first + step])
