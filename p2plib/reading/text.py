"""Unpack a text file and decode it."""

import bz2
import codecs
import gzip
import io
import lzma
import zipfile
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO

import pyarrow as pa

from p2plib.errors import InputError
from p2plib.reading.limits import require_within

# No row may be longer than a block.
BLOCK_BYTES = 2**22
# Loan tables pack to between a third and a thirtieth of their size.
MAX_EXPANSION = 200
HARMLESS_BYTES = 2**28


def _only_member(packed: IO[bytes]) -> IO[bytes]:
    archive = zipfile.ZipFile(packed)
    names = [n for n in archive.namelist() if not n.startswith("__MACOSX")]
    tables = [n for n in names if n.lower().endswith((".csv", ".tsv"))]
    tables = tables or [n for n in names if n.lower().endswith(".txt")]
    if len(tables) != 1:
        raise InputError(
            f"The archive must hold one CSV file, but it holds {names[:10]}. "
            "Unpack it and name the file that you want."
        )
    require_within("bytes", archive.getinfo(tables[0]).file_size)
    try:
        return archive.open(tables[0])
    except RuntimeError as error:
        raise InputError(
            "The archive has a password or an unusual compression. Unpack it first."
        ) from error


UNPACKERS: dict[str, Callable] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zip": _only_member,
}


def _blocks(path: Path) -> Iterator[bytes]:
    size = path.stat().st_size
    require_within("bytes", size)
    with path.open("rb") as packed:
        unpack = UNPACKERS.get(path.suffix.lower())
        with unpack(packed) if unpack else packed as stream:
            n_bytes = 0
            while block := stream.read(BLOCK_BYTES):
                n_bytes += len(block)
                if unpack and n_bytes > BLOCK_BYTES:
                    expansion = n_bytes / packed.tell()
                    require_within("bytes", size * expansion)
                    if expansion > MAX_EXPANSION and n_bytes > HARMLESS_BYTES:
                        raise InputError(
                            f"The file unpacks to over {MAX_EXPANSION:,} times its "
                            "size, which is past the limit. If it really is a table "
                            "of loans, unpack it first."
                        )
                yield block


class Blocks(io.RawIOBase):
    """A file in Arrow's memory, where the table can reuse each block once read."""

    def __init__(self) -> None:
        self.queue: deque[pa.Buffer] = deque()

    def put(self, block: bytes, *, in_front: bool = False) -> None:
        """Add a block, unless it is empty and so would end the file."""
        if block:
            add = self.queue.appendleft if in_front else self.queue.append
            add(pa.scalar(block, pa.large_binary()).as_buffer())

    def readable(self) -> bool:
        return True

    def read(self, size: int = -1) -> bytes:
        """Take the next block, or its first `size` bytes."""
        if not self.queue:
            return b""
        block = self.queue.popleft()
        if 0 <= size < len(block):
            self.queue.appendleft(block[size:])
            block = block[:size]
        return block.to_pybytes()


def read_utf8(path: Path, encoding: str) -> tuple[Blocks, int]:
    """The text as the UTF-8 that Arrow parses, and its number of lines."""
    text, n_lines = Blocks(), 0
    try:
        "".encode(encoding)  # Refuses codecs that are not for text, such as "hex".
        for block in codecs.iterdecode(_blocks(path), encoding):
            text.put(block.encode())
            n_lines += block.count("\n")
            require_within("rows", n_lines - 1)
    except LookupError:
        raise InputError(
            f"There is no encoding {encoding!r}. Try utf-8, cp1252, gbk or utf-16."
        ) from None
    except UnicodeError as error:
        line = n_lines + 1
        if isinstance(error, UnicodeDecodeError):
            line += error.object[: error.start].decode(encoding, "replace").count("\n")
        raise InputError(
            f"Line {line:,} is not {encoding} text. Give --encoding cp1252 for Western "
            "Windows, --encoding gbk for Chinese Windows or --encoding utf-16 for "
            "Excel's Unicode Text (encoding= in Python). A workbook or an archive "
            "needs its ending (.xlsx, .zip, .gz)."
        ) from None
    return text, n_lines
