"""The exceptions that several layers share."""

from collections.abc import Iterator
from contextlib import contextmanager


class UserError(Exception):
    """Something the user can put right. The message gives the cause and the remedy."""


class IndexFileError(OSError, ValueError):
    """A file of an index is damaged or outdated, or could not be written."""


@contextmanager
def index_file_errors() -> Iterator[None]:
    """Wrap a call to Tantivy or NumPy, which report a bad file or a failed write as ValueError.

    Wrap nothing more, so that a ValueError from our own code shows as the bug that it is.
    """
    try:
        yield
    except ValueError as error:
        raise IndexFileError(str(error)) from error
