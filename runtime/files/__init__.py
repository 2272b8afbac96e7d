"""Open a file's bytes wherever they are, within size limits, and explain what goes wrong."""

from .file import File, first_bytes
from .read_errors import DECODING_ERRORS, blaming, cause_of

__all__ = ["DECODING_ERRORS", "File", "blaming", "cause_of", "first_bytes"]
