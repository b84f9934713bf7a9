import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
from mcap.reader import make_reader
from mcap.writer import CompressionType, Writer

from kinact.drivers.errors import KinactError
from kinact.drivers.formats import open_recording, write_recording
from kinact.drivers.formats.mcap import layout
from kinact.drivers.formats.mcap.writer import McapWriter
from kinact.drivers.frame import Frame, Intrinsics, Mask, Person
from tests.drivers.formats.samples import STORED, bodies, read, repack, silhouettes


def full_frames(count=90):
    """Frames that use every field."""
    rng = np.random.default_rng(0)
    frames = []
    for index, image in enumerate(silhouettes(count)):
        joints = rng.normal(size=(20, 3)).astype(np.float32)
        joints[7] = np.nan
        people = (
            Person(3, joints, rng.random(20, np.float32), Mask.from_image(image > 0)),
            Person(2**40, mask=Mask(1, 2, rng.random((5, 7)) > 0.5), centre=rng.random(3, np.float32)),
        )
        camera = Intrinsics(30.1, 30.2, 16.3, 12.4, metric=index % 2 == 0)
        frames.append(Frame(index / 30, people[: index % 3], image, camera, index % 4 == 0, index == 7))
    return frames


def flat(frame):
    """A frame as values that compare bit for bit."""

    def bits(array):
        return None if array is None else (array.dtype, array.shape, array.tobytes())

    people = [
        (
            p.id,
            bits(p.joints),
            bits(p.confidence),
            bits(p.centre),
            p.mask and (p.mask.top, p.mask.left, bits(p.mask.pixels)),
        )
        for p in frame.people
    ]
    return frame.time, people, bits(frame.depth), frame.intrinsics, frame.segmented, frame.cut


def record(path, frames, depth=True):
    with McapWriter(path, depth) as writer:
        for frame in frames:
            writer.write(frame)
    return path


def test_every_field_comes_back_bit_for_bit(tmp_path):
    frames = full_frames()
    recording = open_recording(record(tmp_path / "a.mcap", frames))
    assert list(map(flat, recording.frames())) == list(map(flat, frames))
    assert recording.inputs == {"skeleton", "depth"}
    assert recording.duration == frames[-1].time


def test_without_depth_no_image_or_outline_is_kept(tmp_path):
    recording = open_recording(record(tmp_path / "a.mcap", full_frames(), depth=False))
    assert recording.inputs == {"skeleton"}
    for frame in recording.frames():
        assert frame.depth is None and not any(person.mask for person in frame.people)


def test_inputs_are_what_the_frames_carry(tmp_path):
    empty = [replace(frame, people=()) for frame in full_frames()]
    assert open_recording(record(tmp_path / "a.mcap", empty)).inputs == {"depth"}
    late = [*empty, replace(full_frames()[1], time=3.0)]
    assert open_recording(record(tmp_path / "b.mcap", late)).inputs == {"depth", "skeleton"}
    assert open_recording(record(tmp_path / "c.mcap", [Frame(0.0)])).inputs == {"skeleton"}


def test_time_counts_from_the_first_frame_and_a_seek_skips_chunks(tmp_path):
    recording = open_recording(record(tmp_path / "a.mcap", [Frame(100 + index / 4) for index in range(40)]))
    assert [frame.time for frame in recording.frames()] == [index / 4 for index in range(40)]
    times = [frame.time for frame in recording.frames(8.0)]
    assert times[-8:] == [index / 4 for index in range(32, 40)] and len(times) < 20
    assert recording.duration == 9.75


def test_a_viewer_can_decode_it_from_the_embedded_schemas(tmp_path):
    frames, latest = full_frames(2), {}
    with record(tmp_path / "a.mcap", frames).open("rb") as file:
        for schema, _, message in make_reader(file, validate_crcs=True).iter_messages():
            if schema.encoding == "protobuf":
                pool = descriptor_pool.DescriptorPool()
                for descriptor in descriptor_pb2.FileDescriptorSet.FromString(schema.data).file:
                    pool.Add(descriptor)
                kind = message_factory.GetMessageClass(pool.FindMessageTypeByName(schema.name))
                latest[schema.name] = kind.FromString(message.data)
    assert latest["foxglove.RawImage"].data == frames[1].depth.tobytes()
    assert latest["foxglove.CameraCalibration"].K[0] == 30.1
    (figure,) = latest["foxglove.SceneUpdate"].entities
    assert figure.lines[0].points[3].y == -frames[1].people[0].joints[3, 1]


@pytest.mark.parametrize("compression", [CompressionType.LZ4, CompressionType.NONE])
def test_a_file_that_another_tool_has_repacked_still_reads(tmp_path, compression):
    frames = full_frames(10)
    repack(record(tmp_path / "a.mcap", frames), tmp_path / "b.mcap", chunk_size=3000, compression=compression)
    assert list(map(flat, read(tmp_path / "b.mcap"))) == list(map(flat, frames))


def test_a_file_in_progress_lacks_less_than_a_second(tmp_path):
    frames = full_frames()
    with McapWriter(tmp_path / "a.mcap", depth=True) as writer:
        for frame in frames:
            writer.write(frame)
        assert len(read(writer.path)) > len(frames) - 30
        assert "unfinished" in open_recording(writer.path).describe()
        writer.flush()
        assert len(read(writer.path)) == len(frames)


@pytest.mark.parametrize("tail", [b"", bytes(50_000)], ids=["kill", "power cut"])
def test_a_file_that_ends_anywhere_replays_its_whole_chunks(tmp_path, tail):
    frames = full_frames()
    data, counts = record(tmp_path / "a.mcap", frames).read_bytes(), []
    for size in range(len(data) // 3, len(data), 997):
        (tmp_path / "b.mcap").write_bytes(data[:size] + tail)
        found = read(tmp_path / "b.mcap")
        assert list(map(flat, found)) == list(map(flat, frames[: len(found)]))
        counts.append(len(found))
    assert counts[-1] == len(frames) and 0 <= np.diff(counts).min() <= np.diff(counts).max() < 30


FILL_DISK = """
import itertools, resource, signal, sys
from pathlib import Path
from kinact.drivers.errors import KinactError
from kinact.drivers.formats.mcap import layout
from kinact.drivers.formats.mcap.writer import McapWriter
from kinact.drivers.frame import Frame
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
resource.setrlimit(resource.RLIMIT_FSIZE, (30_000, 30_000))
with McapWriter(Path(sys.argv[1]), depth=False) as writer:
    try:
        for index in itertools.count():
            writer.write(Frame(index / 30))
    except KinactError as error:
        print(index, error)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file sizes")
def test_a_full_disk_costs_less_than_a_second(tmp_path):
    path = tmp_path / "a.mcap"
    output = subprocess.check_output([sys.executable, "-B", "-c", FILL_DISK, path], text=True)
    assert f"{path} could not be written" in output
    assert 0 <= int(output.split()[0]) + 1 - len(read(path)) < 30


def test_damage_in_the_middle_is_reported(tmp_path):
    path = record(tmp_path / "a.mcap", full_frames())
    with path.open("rb") as file:
        chunk = make_reader(file).get_summary().chunk_indexes[2]
    data = bytearray(path.read_bytes())
    data[chunk.chunk_start_offset + chunk.chunk_length // 2] ^= 1
    for content in (data, data[:-10]):
        path.write_bytes(content)
        with pytest.raises(KinactError, match=r"a\.mcap: the MCAP file is damaged"):
            read(path)


def test_a_newer_or_foreign_file_is_refused(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(layout, "VERSION", 2)
        write_recording(tmp_path / "new.mcap", [Frame(0.0)])
    with pytest.raises(KinactError, match=r"version '2'\. Upgrade"):
        read(tmp_path / "new.mcap")
    writer = Writer(str(tmp_path / "ros.mcap"))
    writer.start()
    writer.finish()
    with pytest.raises(KinactError, match="kinact did not write"):
        read(tmp_path / "ros.mcap")


def test_csv_keeps_joints_exactly_and_frames_without_anyone(tmp_path):
    first, second = (bodies()[:2] / 7).astype(np.float32)
    second[5] = np.nan
    frames = [
        Frame(0.0),
        Frame(0.04, (Person(7, first), Person(0, second))),
        Frame(0.08),
        Frame(0.12, (Person(7, first),)),
    ]
    write_recording(tmp_path / "a.csv", frames)
    assert list(map(flat, read(tmp_path / "a.csv"))) == list(map(flat, frames))


def test_a_stored_file_of_version_1_keeps_opening():
    frames = read(STORED)
    assert [frame.time for frame in frames] == [index / 30 for index in range(20)]
    assert [index for index, frame in enumerate(frames) if frame.cut] == [10]
    last = frames[-1]
    assert last.depth.shape == (53, 64) and last.intrinsics.fx == 45.3 and last.segmented
    (person,) = last.people
    assert (person.id, person.mask.cut(last.depth).sum(), person.confidence.sum()) == (1, 538098, 20.0)
    np.testing.assert_allclose(person.joints[3], [0.0231, 0.4722, 2.7609], atol=1e-4)


def test_the_frame_schema_gives_every_field_a_plain_type_as_viewers_need(tmp_path):
    def check(schema, value):
        assert not {"$ref", "anyOf", "oneOf"} & schema.keys()
        kinds = {
            "object": dict,
            "array": list,
            "string": str,
            "boolean": bool,
            "integer": int,
            "number": float,
        }
        assert isinstance(value, kinds[schema["type"]])
        for name, field in value.items() if isinstance(value, dict) else ():
            check(schema["properties"][name], field)
        for item in value if isinstance(value, list) else ():
            check(schema["items"], item)

    with record(tmp_path / "a.mcap", full_frames(9)).open("rb") as file:
        messages = list(make_reader(file).iter_messages([layout.FRAMES]))
    assert len(messages) == 9 and b"null" not in messages[0][0].data
    for schema, _, message in messages:
        check(json.loads(schema.data), json.loads(message.data))
