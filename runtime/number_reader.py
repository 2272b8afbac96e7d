"""`NumberReader`: read a whole number in each picture."""

from collections.abc import Sequence
from functools import partial
from numbers import Integral
from typing import Any

from .bundle import Bundle, NameOrPath, load_bundle, load_shipped
from .contract import LONGEST_NUMBER
from .errors import InputError
from .forking import no_fork
from .inputs import list_pictures
from .manifest import NUMBERS
from .number_engine import NumberEngine
from .reading import Reading
from .sessions import Provider, choose_providers
from .threads import check_threads


class NumberReader:
    """Reads one number in each picture: a line of digits, points, commas and minus signs.

    Args:
        model: A bundle's folder. Default: the shipped model, `numbers`.
        threads: How many threads share a list of pictures.
        providers: onnxruntime's execution providers, as for `Classifier`. Default: the CPU.

    Raises:
        BundleError: The bundle is missing, changed, too new or of another kind.
        ProviderError: A provider is not available, or refuses its options.
        InputError: Another argument is wrong.
    """

    def __init__(
        self,
        model: NameOrPath | Bundle = None,
        *,
        threads: int = 1,
        providers: Sequence[Provider] | None = None,
    ) -> None:
        check_threads(threads)
        if not isinstance(model, Bundle):
            model = load_shipped(NUMBERS) if model is None else load_bundle(model)
        self.bundle = model
        self.threads = threads
        self._providers = choose_providers(providers)
        self._engine = NumberEngine(self.bundle, self._providers)

    @property
    def providers(self) -> list[str]:
        """The providers that onnxruntime has started, in order of preference."""
        return list(self._engine.providers)

    def read(self, pictures: Any, length: int | None = None) -> list[Reading]:
        """A reading for each picture, in order. A bad picture is unusable, and stops no other.

        Args:
            pictures: One picture or a list. A picture is an H×W, H×W×3 or H×W×4 array, or with the
                `cli` extra a PIL image, bytes, a path, a binary file or a data URL.
            length: How many digits each number has, if that is known. Marks do not count. It
                settles doubtful readings; a picture that clearly has another count is unusable.

        Raises:
            InputError: `length` is not a whole number from 1 to 20.
            MissingExtraError: A picture is encoded, and Pillow is not installed.
        """
        with no_fork:
            from .pictures import read_numbers  # Lazy, so that arrays never load it.

        if length is not None and not (
            isinstance(length, Integral) and length is not True and 0 < length <= LONGEST_NUMBER
        ):
            raise InputError(
                f"length must be a whole number from 1 to {LONGEST_NUMBER}, not {length!r}"
            )
        return read_numbers(list_pictures(pictures), self._engine, length, self.threads)

    def __reduce__(self) -> tuple[Any, ...]:
        """Sessions do not pickle, but the bundle does, so a worker does not need its folder."""
        providers = list(self._providers.items())
        return partial(type(self), threads=self.threads, providers=providers), (self.bundle,)

    def __repr__(self) -> str:
        return f"<NumberReader {self.bundle}>"
