"""Keeps a long run's finished chunks in a hidden file, so that the same command resumes after a kill."""

import hashlib
import struct
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, tee
from pathlib import Path
from typing import BinaryIO

from elute.errors import InputError
from elute.notes import say

_FRAME = struct.Struct("<16sII")  # what the chunk was made from, its length, and its checksum


@dataclass(frozen=True)
class Journal:
    file: BinaryIO
    settings: str  # all that a chunk's result depends on, other than the chunk

    def results[Chunk](
        self, chunks: Iterable[Chunk], compute: Callable[[Iterator[Chunk]], Iterable[bytes]]
    ) -> Iterator[bytes]:
        """Each chunk's result: from the journal for as long as that agrees with the input, and then computed."""
        remaining = iter(chunks)
        for chunk in remaining:
            if (stored := self._next(self._digest(chunk))) is None:
                break
            say("resuming an interrupted run")
            yield stored
        else:
            return
        self.file.truncate()
        wanted, kept = tee(chain([chunk], remaining))
        for result, done in zip(compute(wanted), kept, strict=True):
            self.file.write(_FRAME.pack(self._digest(done), len(result), zlib.crc32(result)) + result)
            self.file.flush()
            yield result

    def _digest(self, chunk: object) -> bytes:
        return hashlib.blake2b(f"{self.settings}{chunk!r}".encode(errors="replace"), digest_size=16).digest()

    def _next(self, digest: bytes) -> bytes | None:
        """The next result if it is whole and is this chunk's. Otherwise the file stays where it was."""
        place, frame = self.file.tell(), self.file.read(_FRAME.size)
        if len(frame) == _FRAME.size and frame.startswith(digest):
            _, length, checksum = _FRAME.unpack(frame)
            result = self.file.read(length)
            if length and len(result) == length and zlib.crc32(result) == checksum:
                return result
        self.file.seek(place)
        return None


@contextmanager
def journal_for(out: Path, settings: str) -> Iterator[Journal]:
    """The journal outlives only a run that was cut off: not one that ended, met a bad file or filled the disk."""
    path = out.with_name(f".{out.name[-200:]}.resume")
    path.touch()
    try:
        with path.open("r+b") as file:
            yield Journal(file, settings)
    except (InputError, OSError) as error:
        if not isinstance(error, ChildProcessError | ConnectionError):
            path.unlink(missing_ok=True)
        raise
    path.unlink(missing_ok=True)
