"""Data sets that come as zip files."""

import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from kegcl.errors import InputError, KegclError, first_line


@contextmanager
def unpacked(
    archive: Path, members: Sequence[str], *, what: str, optional: Sequence[str] = ()
) -> Iterator[Path]:
    """A scratch folder with these files. A fault in one is reported as within the archive."""
    with TemporaryDirectory() as scratch:
        try:
            with zipfile.ZipFile(archive) as opened:
                opened.extractall(
                    scratch, {*members, *set(optional).intersection(opened.namelist())}
                )
        except (KeyError, EOFError, zipfile.BadZipFile, zlib.error) as error:
            raise InputError(archive, f"not {what}'s whole archive ({first_line(error)})") from None
        try:
            yield Path(scratch)
        except KegclError as error:
            error.args = (error.args[0].replace(scratch, str(archive)),)
            raise
