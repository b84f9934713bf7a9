"""Whatever a file holds, the outcome is frames or one message that names it."""

import random
import re

import pytest

from kinact.drivers.errors import KinactError
from kinact.drivers.formats import open_recording
from kinact.drivers.formats.labels import read_labels
from tests.drivers.formats import samples

ROUNDS = 60
ODD = [
    b"",
    b"nan",
    b"-inf",
    b"1e999",
    b"1e300",
    b"9" * 400,
    b"-1",
    b"0",
    b'"',
    b"\0",
    b"\n",
    b",",
    b"{",
    b"]",
]
ODD += [b"\xff\xff\xff\x7f", b"null", b"1:2", b"99:99:99", b"1 s", b"#", "\u00b2\u0663\u2028".encode()]


def mutate(data, rng):
    """The data after a few cuts, flips, repeats and odd words, which favour the header."""
    data = bytearray(data)
    for _ in range(rng.choice([1, 1, 2, 8])):
        at = int(rng.random() ** rng.choice([1, 4]) * len(data))
        word = re.compile(rb"[\w.-]*").match(data, at).end()
        odd = rng.choice(ODD)
        end, new = rng.choice(
            [
                (len(data), b""),
                (at + 1, rng.randbytes(1)),
                (word, odd),
                (word, odd),
                (at + len(odd), odd),
                (at, data[at : at + 99]),
            ]
        )
        data[at:end] = new
    return bytes(data)


def write_mcap(path):
    path.write_bytes(samples.STORED.read_bytes())
    return path


def write_mcap_without_checksums(path):
    return samples.repack(samples.STORED, path, use_chunking=False)


def write_plain_v5(path):
    return samples.write_v5(path, compress=False)


def write_dated_table(path):
    return samples.save(
        path, samples.table(times=[f"1 Feb 2026 10:00:00.{3 * n:02}" for n in range(12)]), ";"
    )


def write_labels(path):
    return samples.save(path, 'start;end;label\n1,5;2;wave\n0:03.5;4 s;"sit down"\n')


@pytest.mark.parametrize(
    "write",
    [
        *samples.SKELETON_WRITERS,
        *samples.DEPTH_WRITERS,
        write_mcap,
        write_mcap_without_checksums,
        write_plain_v5,
        write_dated_table,
        samples.write_joint_rows,
        write_labels,
    ],
)
def test_damaged_files(tmp_path, write):
    path = write(tmp_path / "take")
    data, refusals = path.read_bytes(), 0
    for seed in range(ROUNDS):
        path.write_bytes(mutate(data, random.Random(seed)))
        try:
            read_labels(path) if write is write_labels else open_recording(path).describe()
        except KinactError as error:
            assert str(error).startswith(str(path)) and len(str(error)) < 600
            refusals += 1
    assert refusals


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"\xef\xbb\xbf\r\n", "empty"),
        (b"name,age\nAnn,30\n", "not a recording"),
        (b'{"a": 1}', "not a recording"),
        (random.Random(0).randbytes(300_000), "not a recording"),
        ("time,Head_x".encode("utf-16"), "Save it as UTF-8"),
        (b"PK\x03\x04" + b"x" * 99, "workbook"),
        (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_foreign_files(tmp_path, content, message):
    (tmp_path / "a.csv").write_bytes(content)
    with pytest.raises(KinactError, match=rf"a\.csv: .*{message}"):
        open_recording(tmp_path / "a.csv")


def test_paths_that_are_not_files(tmp_path):
    with pytest.raises(KinactError, match=r"gone\.csv does not exist"):
        open_recording(tmp_path / "gone.csv")
    with pytest.raises(KinactError, match="is a folder"):
        open_recording(tmp_path)
