"""Recognise unsupported formats, to tell the user what a file is and how to convert it."""

import re
from collections.abc import Sequence

from ...errors import InputError


class NotDataError(InputError):
    """A file that clearly holds no images, such as a note. In a folder, it is safe to skip."""


class UnsupportedFormatError(InputError):
    """A file that may hold images, but must be converted first."""


def _conversion_advice(name: str, loader: str) -> str:
    return (
        f"is {name}, which is not supported. Load it with {loader}, and save it with "
        'numpy.savez("digits.npz", images=images, labels=labels)'
    )


_TORCH = _conversion_advice("a torch file", "torch.load")
_SIGNATURES = {
    rb"MATLAB 7\.3": _conversion_advice("a MATLAB 7.3 file", "h5py.File"),
    rb"MATLAB ": _conversion_advice("a MATLAB file", "scipy.io.loadmat"),
    rb"\x89HDF": _conversion_advice("an HDF5 file", "h5py.File"),
    rb"\x80\x02\x8a\nl\xfc\x9c": _TORCH,
    rb"\x80[\x02-\x05]|[(\]}](?:[a-z]{0,2}\d\n|q[\0\1]|c\w+[.\w]*\n)|cnumpy": _conversion_advice(
        "a pickle", "pickle.load, if you trust it"
    ),
    rb"ARROW1|\xff{4}": _conversion_advice("an Arrow file", "pyarrow.ipc"),
    rb"BZh[1-9]|\xfd7zXZ|7z\xbc\xaf|Rar!|\x28\xb5\x2f\xfd|(?s:.{257})ustar": (
        "is an archive of an unsupported kind (gzip and zip are supported): unpack it"
    ),
}
_TEXT_SIGNATURES = {
    r"(?i)@(relation|attribute)\s": _conversion_advice("an ARFF file", "scipy.io.arff.loadarff"),
    r"[-+]?[\d.]+( +\d+:[-+\d.e]+){2}": _conversion_advice(
        "a libsvm file", "sklearn.datasets.load_svmlight_file"
    ),
}
_NOT_DATA = {
    rb"\Z": "is empty",
    rb"(?i)\s*<(!doctype|html|\?xml|head)": "is a web page or XML, so its download failed",
    rb"version https://git-lfs": "is a Git LFS pointer, not the data: run `git lfs pull`",
}


def refuse_by_signature(start: bytes) -> None:
    """Raise if a file's first bytes identify an unsupported format, or no data at all."""
    for signatures, error in ((_SIGNATURES, UnsupportedFormatError), (_NOT_DATA, NotDataError)):
        for signature, cause in signatures.items():
            if re.match(signature, start):
                raise error(cause)


def refuse_by_text_line(line: str) -> None:
    """Raise if a line near the top of a text file identifies an unsupported format."""
    for signature, cause in _TEXT_SIGNATURES.items():
        if re.match(signature, line):
            raise UnsupportedFormatError(cause)


def refuse_by_zip_entries(names: Sequence[str]) -> None:
    """Raise if the names in a zip identify a torch file or an office document."""
    if any(name.endswith("/data.pkl") for name in names):
        raise UnsupportedFormatError(_TORCH)
    if any(name.startswith("xl/") or name == "content.xml" for name in names):
        raise UnsupportedFormatError("is a workbook, with no arrays to read: save it as CSV")
    if "[Content_Types].xml" in names:
        raise NotDataError("is an office document")
