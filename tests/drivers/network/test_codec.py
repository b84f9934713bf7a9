import msgspec
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kinact.drivers.frame import MAX_PEOPLE, Frame, Intrinsics, Mask, Person
from kinact.drivers.network.codec import MAX_FRAME_BYTES, MalformedFrame, decode_frame, encode_frame
from kinact.models.perception.cleaning import Cleaner


def random_frame(seed):
    rng = np.random.default_rng(seed)

    def maybe(value):
        return value if rng.random() < 0.7 else None

    def floats(*shape):
        return maybe(rng.random(shape, np.float32))

    depth = maybe(rng.integers(0, 2**16, (7, 18), np.uint16)[:, ::-2])
    people = tuple(
        Person(
            id,
            floats(20, 3),
            floats(20),
            None if depth is None else Mask(2, 1, depth[2:, 4:] > 9999),
            floats(3),
        )
        for id in range(rng.integers(4))
    )
    lens = None if depth is None else Intrinsics(*rng.uniform(1, 600, 4), metric=bool(seed % 2))
    return Frame(rng.uniform(0, 1e7), people, depth, lens, bool(seed % 3), bool(seed % 5))


def encoded(frame):
    return b"".join(encode_frame(frame))


def with_header(header, tail=b""):
    packed = msgspec.msgpack.encode(header)
    return len(packed).to_bytes(4, "little") + packed + tail


def contents(frame):
    people = [
        (p.id, p.joints, p.confidence, p.centre, p.mask and (p.mask.top, p.mask.left, p.mask.pixels))
        for p in frame.people
    ]
    return frame.time, frame.depth, frame.intrinsics, frame.segmented, frame.cut, people


def assert_refused_or_usable(data):
    try:
        frame = decode_frame(data)
    except MalformedFrame:
        return
    for person in Cleaner().clean(frame).people:
        assert person.joints is None or np.isfinite(person.joints).all()
        assert person.mask is None or person.mask.cut(frame.depth).shape == person.mask.pixels.shape
    assert frame.intrinsics is None or np.isfinite(frame.intrinsics.unproject(*np.ones((3, 1)))).all()


@given(st.integers(0, 10**6))
def test_a_frame_comes_back_exactly_and_owns_its_memory(seed):
    frame = random_frame(seed)
    data = bytearray(encoded(frame))
    decoded = decode_frame(data)
    data[:] = bytes(len(data))
    np.testing.assert_equal(contents(decoded), contents(frame))


@given(st.integers(0, 50), st.data())
def test_a_frame_cut_short_or_padded_is_refused(seed, data):
    whole = encoded(random_frame(seed))
    for damaged in (whole[: data.draw(st.integers(0, len(whole) - 1))], whole + b"\0\0"):
        with pytest.raises(MalformedFrame):
            decode_frame(damaged)


def test_damaged_bytes_are_refused_or_harmless():
    rng = np.random.default_rng(0)
    frames = [encoded(random_frame(seed)) for seed in range(20)]
    for trial in range(6000):
        data = np.frombuffer(frames[trial % 20], np.uint8).copy()
        places = rng.integers(0, min(len(data), rng.choice([70, 2000])), rng.integers(1, 5))
        data[places] = rng.choice([0, 127, 128, 255, rng.integers(256)], len(places))
        assert_refused_or_usable(data.tobytes())


values = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**63), 2**64 - 1) | st.floats() | st.binary(),
    st.lists,
    max_leaves=6,
)


@settings(max_examples=150)
@given(st.integers(0, 50), st.data())
def test_any_value_in_any_field_is_refused_or_harmless(seed, data):
    header, *depth = encode_frame(random_frame(seed))
    place = header = msgspec.msgpack.decode(header[4:])
    while isinstance(inner := place[index := data.draw(st.integers(0, len(place) - 1))], list) and inner:
        place = inner
    place[index] = data.draw(values)
    assert_refused_or_usable(with_header(header, b"".join(depth)))


LENS = [300, 300, 1, 1, True]


@pytest.mark.parametrize(
    "data",
    [
        with_header([0, False, False, [2048, 2048], LENS, []]),
        with_header([0, False, False, [1, 1], None, []], b"\0\0"),
        with_header([float("nan"), False, False, None, None, []]),
        with_header([0, False, False, None, None, [[1, None, None, None, None]] * (MAX_PEOPLE + 1)]),
        with_header(
            [0, False, False, [1, 1], LENS, [[1, None, None, None, [0, 0, 2048, 2048, b""]]]], b"\0\0"
        ),
        with_header([0, False, False, None, None, [[1, None, b"\xff" * 80, None, None]]]),
        b"\xff\xff\xff\x7f" + b"\x91" * 100_000,
        b"\x0e\0\0\0\x96\0\xc2\xc2\xc0\xc0\xdd\xff\xff\xff\xff",
        bytes(MAX_FRAME_BYTES + 1),
    ],
    ids=[
        "no pixels",
        "no lens",
        "no time",
        "crowd",
        "huge mask",
        "confidence",
        "nested",
        "4e9 people",
        "size",
    ],
)
def test_claims_beyond_the_contents_or_the_limits_are_refused(data):
    with pytest.raises(MalformedFrame):
        decode_frame(data)
