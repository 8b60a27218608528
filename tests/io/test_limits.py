import gzip
import tracemalloc
import zipfile

import pytest

from elute.errors import InputError
from elute.io import text
from elute.io.spectra import read_spectra
from elute.io.spectra.blocks import MOST_PEAKS
from elute.io.tables import read_table
from elute.studies import read_candidates


def spectra(path):
    return list(read_spectra(path))


@pytest.mark.parametrize(
    ("name", "start", "repeated", "read", "limit"),
    [
        ("a.tsv.gz", "smiles\n", "C", read_table, "characters"),
        ("a.tsv.gz", "", "a," * 200_000 + "\n", read_table, "columns"),
        ("a.sdf.gz", "", "a line\n", read_table, "lines"),
        ("a.mgf.gz", "BEGIN IONS\n", "100.5 1\n", spectra, "peaks"),
        ("a.msp.gz", "NAME: a\nNum Peaks: 1\n", "100.5 1\n", spectra, "peaks"),
        ("a.ms.gz", ">compound a\n>ms2\n", "100.5 1\n", spectra, "peaks"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_file_past_a_limit_is_refused_before_it_is_read_whole(tmp_path, name, start, repeated, read, limit):
    megabyte = gzip.compress(repeated.encode() * (1_000_000 // len(repeated)))
    (tmp_path / name).write_bytes(gzip.compress(start.encode()) + megabyte * 1000)
    tracemalloc.start()
    with pytest.raises(InputError, match=f"limit of [\\d,]+ {limit}"):
        read(tmp_path / name)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak_bytes < 50e6


def test_a_spectrum_at_the_limit_is_read(tmp_path):
    (tmp_path / "a.mgf").write_text("BEGIN IONS\n" + "100.5 1\n" * MOST_PEAKS + "END IONS\n")
    assert len(spectra(tmp_path / "a.mgf")[0].mz) == MOST_PEAKS


@pytest.mark.parametrize(("name", "read"), [("a.xlsx", read_table), ("a.zip", read_candidates)])
def test_archives_are_measured_before_they_are_unpacked(tmp_path, monkeypatch, name, read):
    monkeypatch.setattr(text, "MOST_UNPACKED_BYTES", 1000)
    with zipfile.ZipFile(tmp_path / name, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("1_a/compound.info", "x" * 1001)
    with pytest.raises(InputError, match="unpacks to more than the limit"):
        read(tmp_path / name)
