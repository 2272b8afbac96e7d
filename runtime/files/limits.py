"""Size limits, which protect against decompression bombs and false headers."""

from ..errors import InputError

MAX_BYTES = 2**32  # In one file, once unpacked.
MAX_PIXELS = 65_000_000  # In one image. A phone's "64 megapixels" are a little over 64 million.
MAX_PICTURE_BYTES = 8 * MAX_PIXELS + 2**20  # Four channels of 16 bits, and a header.


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"claims {size:,} bytes of data, over the limit of {MAX_BYTES >> 30} GiB")


class UnpackBudget:
    """The total unpacked size of one archive and all nested in it, kept under `MAX_BYTES`."""

    def __init__(self) -> None:
        self._sizes: dict[str, int] = {}
        self._total = 0

    def count(self, name: str, size: int) -> None:
        """Record that `name` holds at least `size` bytes. A file read twice is counted once."""
        growth = size - self._sizes.get(name, 0)
        if growth > 0:
            self._sizes[name] = size
            self._total += growth
        if self._total > MAX_BYTES:
            raise InputError(f"unpacks to over the limit of {MAX_BYTES >> 30} GiB")
