"""Writes a picture so that no failure leaves half of it, or of the file that it replaces."""

import io
import itertools
import os
import secrets
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import h5py  # type: ignore[import-untyped]
from matplotlib.figure import Figure

from ..errors import ConfigError

# Without dates, the same file gives the same picture, byte for byte.
FORMATS: dict[str, dict[str, str | None]] = {
    ".png": {"Software": "dynscan"},
    ".pdf": {"CreationDate": None},
    ".svg": {"Date": None},
}
# How a PNG file holds that "Software".
SIGNATURE = b"tEXtSoftware\0dynscan"


def check_target(path: Path, source: Path) -> None:
    check_replaceable(path, source, "picture")
    if path.suffix.lower() not in FORMATS:
        raise ConfigError(f"cannot tell the format of {path}; its name must end in {', '.join(FORMATS)}")


def check_replaceable(path: Path, source: Path | None, what: str) -> None:
    if source and path.exists() and source.exists() and path.samefile(source):
        raise ConfigError(f"the {what} {path} would overwrite the input")
    if path.is_dir():
        raise ConfigError(f"{path} is a folder; -o takes the {what}'s own name")
    if path.is_file() and h5py.is_hdf5(path):
        raise ConfigError(f"the {what} would overwrite {path}, which is an HDF5 file")
    if not path.parent.is_dir():
        raise ConfigError(f"the folder {path.parent} does not exist")


def render(figure: Figure, path: Path) -> bytes:
    """The content of a file of that name."""
    picture = io.BytesIO()
    suffix = path.suffix.lower()
    figure.savefig(picture, format=suffix[1:], dpi=figure.dpi, metadata=FORMATS[suffix])
    return picture.getvalue()


@contextmanager
def draft_beside(path: Path, picture: bytes) -> Iterator[Path]:
    """A hidden file that holds the whole picture, and is removed unless it is renamed."""
    draft = path.with_name(f".dynscan-{secrets.token_hex(8)}.tmp")
    try:
        with draft.open("xb") as file:
            file.write(picture)
            file.flush()
            os.fsync(file.fileno())
        yield draft
    except OSError as error:
        raise OSError(f"cannot write {path}: {error.strerror}") from error
    finally:
        draft.unlink(missing_ok=True)


def replace(path: Path, picture: bytes) -> None:
    """For a name that the user gave. The file keeps its permissions, and a link to it stays a link."""
    target = path.resolve() if path.is_symlink() else path
    # A pipe cannot be renamed over, a read-only file must not be, and a read-only folder has no room for a draft.
    if path.exists() and not (target.is_file() and os.access(target, os.W_OK) and os.access(target.parent, os.W_OK)):
        path.write_bytes(picture)
        return
    with draft_beside(target, picture) as draft:
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)


def is_own(path: Path) -> bool:
    if not (path.is_file() and os.access(path, os.R_OK)):
        return False
    with path.open("rb") as file:
        return SIGNATURE in file.read(256)


def write_under_default_name(path: Path, picture: bytes) -> None:
    """The user did not name this file, so only an earlier plot is replaced, and anything else is kept."""
    if is_own(path):
        replace(path, picture)
        print(f"replaced the earlier plot in {path}", file=sys.stderr)
        return
    with draft_beside(path, picture) as draft:
        if os.path.lexists(path):
            names = (Path(f"{path}.old{number if number > 1 else ''}") for number in itertools.count(1))
            kept = path.rename(next(name for name in names if not os.path.lexists(name)))
            print(f"warning: {path} held something else, which is kept as {kept}", file=sys.stderr)
        draft.replace(path)
