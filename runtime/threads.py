"""Share work among threads that live no longer than one call."""

from collections.abc import Callable
from contextlib import suppress
from numbers import Integral

from .errors import InputError
from .forking import no_fork

_IN_FLIGHT = 64  # For each thread: enough to keep it busy, few enough for flat memory.
_LARGEST_CHUNK = 32


def check_threads(threads: int) -> None:
    """Raise `InputError` unless this is a count of threads."""
    if not isinstance(threads, Integral) or threads < 1:
        raise InputError(f"threads must be a whole number from 1, not {threads!r}")


def for_each(work: Callable[[int], None], numbers: range, threads: int) -> None:
    """Call `work` with each number. If any call raises, so does this, for the earliest."""
    # Python refuses a pool once the main thread has ended. This thread then does what is left.
    with suppress(RuntimeError):
        if threads > 1 and len(numbers) > 1:
            with no_fork:
                from concurrent.futures import ThreadPoolExecutor

            # No pool outlives the call, so that nothing idles, or is inherited by a fork.
            with ThreadPoolExecutor(threads) as pool:
                while wave := numbers[: _IN_FLIGHT * threads]:
                    list(pool.map(work, wave))
                    numbers = numbers[len(wave) :]
    for number in numbers:
        work(number)


def for_each_chunk(work: Callable[[range], None], count: int, threads: int) -> None:
    """Split `range(count)` into short chunks, and call `work` on each, across the threads."""
    size = _LARGEST_CHUNK if threads == 1 else min(count // (4 * threads) + 1, _LARGEST_CHUNK)
    for_each(
        lambda start: work(range(start, min(start + size, count))), range(0, count, size), threads
    )
