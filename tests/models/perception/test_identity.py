import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from kinact.drivers.frame import Person
from kinact.models.perception.identity import Identities


def ids(*frames):
    """Each frame is a time, and where each of the source's ids stands."""
    identities = Identities()
    people = (
        (t, tuple(Person(id, np.full((20, 3), x, np.float32)) for id, x in own.items())) for t, own in frames
    )
    return [[person.id for person in identities.name(*frame)] for frame in people]


def test_a_body_keeps_its_id_only_where_and_when_it_was():
    assert ids((0, {1: 0}), (0.5, {2: 0.1}), (0.6, {2: 0.1})) == [[1], [1], [1]]
    assert ids((0, {1: 0}), (0.1, {2: 1})) == [[1], [2]]
    assert ids((0, {1: 0}), (2, {2: 0})) == [[1], [2]]


def test_somebody_who_is_still_there_keeps_their_id():
    assert ids((0, {1: 0}), (0.1, {2: 0, 1: 0})) == [[1], [2, 1]]


@given(st.lists(st.dictionaries(st.integers(1, 5), st.sampled_from([0, 0.1, 1, 2]), max_size=4), max_size=25))
def test_no_two_people_in_a_frame_share_an_id(frames):
    for given_ids, frame in zip(ids(*((0.3 * n, own) for n, own in enumerate(frames))), frames, strict=True):
        assert len(set(given_ids)) == len(frame)
