"""Find MNIST: in a folder that the user names, or else downloaded once into their cache."""

import gzip
import os
import shutil
import sys
import tempfile
import time
import zlib
from pathlib import Path
from typing import IO, Any

from ..errors import InputError, log, needs_extra

MNIST_WORD = "mnist"
SOURCE_VARIABLE = "TENPIXELS_MNIST"
CACHE_VARIABLE = "TENPIXELS_CACHE"
MIRROR = "https://ossci-datasets.s3.amazonaws.com/mnist/"
# SHA-256 of the unpacked files, since mirrors compress them differently.
CHECKSUMS = {
    "train-labels-idx1-ubyte": "65a50cbbf4e906d70832878ad85ccda5333a97f0f4c3dd2ef09a8a9eef7101c5",
    "train-images-idx3-ubyte": "ba891046e6505d7aadcbbe25680a0738ad16aec93bde7f9b65e87a2fc25776db",
    "t10k-labels-idx1-ubyte": "ff7bcfd416de33731a308c3f266cc351222c34898ecbeaf847f06e48f7ec33f2",
    "t10k-images-idx3-ubyte": "0fa7898d509279e482958e8ce81c8e77db3f2f8254e26661ceb7762c4d494ce7",
}
_RETRY_DELAYS = (0.5, 1, 2)  # In seconds.
_TRANSIENT_STATUSES = (408, 429, 500, 502, 503, 504)


def find_mnist() -> Path:
    """The folder with MNIST's four IDX files. Raises `InputError` if they cannot be found."""
    source = os.environ.get(SOURCE_VARIABLE) or MIRROR
    if source.startswith(("http://", "https://")):
        return _download(source.rstrip("/") + "/")
    folder = _expand(source)
    if not folder.is_dir():
        raise InputError(
            f"{SOURCE_VARIABLE} is {source}, which is neither a folder nor an http(s) address"
        )
    return folder


def _expand(path: str | Path) -> Path:
    return Path(os.path.expanduser(path))  # noqa: PTH111 - Path's own raises for an unknown user.


def _download(mirror: str) -> Path:
    with needs_extra("cli"):
        import pooch

    def fetch_unpacked(url: str, destination: str, cache: Any) -> None:
        log.warning("Downloading %s.gz", url)
        with tempfile.TemporaryFile() as packed:
            _fetch_with_retries(f"{url}.gz", packed)
            packed.seek(0)
            Path(destination).unlink()  # Recreate it, since pooch gave it mode 0600.
            with Path(destination).open("xb") as unpacked:
                shutil.copyfileobj(gzip.GzipFile(fileobj=packed, mode="rb"), unpacked)

    folder = _expand(os.environ.get(CACHE_VARIABLE) or pooch.os_cache("tenpixels")) / "mnist"
    pooch.get_logger().setLevel("WARNING")
    cache = pooch.create(folder, mirror, registry=CHECKSUMS)
    for name in CHECKSUMS:
        try:
            cache.fetch(name, downloader=fetch_unpacked)
        except (OSError, ValueError, EOFError, zlib.error) as error:
            raise InputError(
                f"cannot download {name}.gz from {mirror} into {folder}: {_cause(error)}. Set "
                f"{SOURCE_VARIABLE} to a folder with MNIST's four IDX files, or to another mirror"
            ) from error
    return folder


def _fetch_with_retries(url: str, file: IO[bytes]) -> None:
    """Retry after transient failures only. pooch's own retries would repeat a 404 too."""
    from pooch import HTTPDownloader
    from requests import RequestException

    for pause in (*_RETRY_DELAYS, None):
        file.seek(0)
        file.truncate()
        try:
            HTTPDownloader(progressbar=bool(sys.stderr and sys.stderr.isatty()))(url, file, None)
            return
        except RequestException as error:
            is_transient = (
                error.response is None or error.response.status_code in _TRANSIENT_STATUSES
            )
            if pause is None or not is_transient:
                raise
            time.sleep(pause)


def _cause(error: Exception) -> str:
    from requests import HTTPError, RequestException

    match error:
        case HTTPError(response=response) if response is not None:
            return f"the server answered {response.status_code}"
        case RequestException():
            return "the connection failed"
        case OSError() if not isinstance(error, gzip.BadGzipFile):
            return f"the folder cannot be written ({CACHE_VARIABLE} names another)"
    return "the download has the wrong checksum"
