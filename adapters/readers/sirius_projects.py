"""The files of each compound in a SIRIUS 4 or 5 project: in folders, in a zip each, or all in one zip."""

import io
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from elute.errors import InputError
from elute.io.text import check_unpacked_size, read_lines, reading, split_text

INFO, CANDIDATES, SPECTRUM = _WANTED = "compound.info", "structure_candidates.tsv", "spectrum.ms"
MOST_MEMBER_BYTES = 200_000_000


class Compound(NamedTuple):
    folder: str
    lines: dict[str, list[str]]  # by file name


def is_project(path: Path) -> bool:
    if path.is_dir():
        return any(path.glob(INFO)) or any(path.glob(f"*/{INFO}")) or any(map(is_project, path.glob("*.zip")))
    if not zipfile.is_zipfile(path):
        return False
    with _opened(path, path) as archive:
        return any(PurePosixPath(name).name in (INFO, ".compression") for name in archive.namelist())


def read_compounds(project: Path) -> list[Compound]:
    """In the order of their leading numbers."""
    unpacker = _Unpacker(project)
    if project.is_dir():
        folders = [info.parent for pattern in (INFO, f"*/{INFO}") for info in project.glob(pattern)]
        compounds = [
            Compound(
                folder.resolve().name,
                {name: list(read_lines(folder / name)) for name in _WANTED if (folder / name).exists()},
            )
            for folder in folders
        ]
        unpacked = {compound.folder for compound in compounds}
        zipped = [one for path in sorted(project.glob("*.zip")) for one in unpacker.compounds(path, path.stem)]
        compounds += [compound for compound in zipped if compound.folder not in unpacked]
    else:
        compounds = list(unpacker.compounds(project, project.stem))
    return sorted(compounds, key=lambda compound: (compound.folder.partition("_")[0].zfill(20), compound.folder))


@contextmanager
def _opened(file: Path | io.BytesIO, source: Path) -> Iterator[zipfile.ZipFile]:
    try:
        with reading(source), zipfile.ZipFile(file) as archive:
            yield archive
    except InputError:
        raise
    except (RuntimeError, ValueError) as error:  # a password, or an unknown compression
        raise InputError(f"cannot unpack {source} ({error}); unpack it yourself, and give the folder") from None


class _Unpacker:
    """Reads in memory, never to disk, and counts the bytes."""

    def __init__(self, project: Path) -> None:
        self.project, self.unpacked_bytes = project, 0

    def compounds(self, file: Path | io.BytesIO, name: str) -> Iterator[Compound]:
        with _opened(file, self.project) as archive:
            by_folder: dict[PurePosixPath, dict[str, zipfile.ZipInfo]] = defaultdict(dict)
            inner = []
            for member in archive.infolist():
                path = PurePosixPath(member.filename.replace("\\", "/"))
                if path.name in _WANTED:
                    by_folder[path.parent][path.name] = member
                elif path.suffix == ".zip" and path.name[0].isdigit() and isinstance(file, Path):
                    inner.append(member)
            self._count([*inner, *(member for members in by_folder.values() for member in members.values())])
            for folder, members in by_folder.items():
                if INFO in members:
                    texts = {own: archive.read(member).decode("utf-8-sig") for own, member in members.items()}
                    yield Compound(
                        folder.name or name, {own: split_text(text, self.project) for own, text in texts.items()}
                    )
            for member in inner:
                yield from self.compounds(io.BytesIO(archive.read(member)), PurePosixPath(member.filename).stem)

    def _count(self, members: list[zipfile.ZipInfo]) -> None:
        if any(member.file_size > MOST_MEMBER_BYTES for member in members):
            raise InputError(f"{self.project} holds a file beyond the limit of {MOST_MEMBER_BYTES / 1e6:g} MB")
        self.unpacked_bytes += sum(member.file_size for member in members)
        check_unpacked_size(self.unpacked_bytes, self.project)
