from hypothesis import given
from hypothesis import strategies as st

from kinact.daemon.console.palette import Palette


@given(st.lists(st.sets(st.integers(0, 40), max_size=12), max_size=30))
def test_people_in_view_differ_and_keep_their_colours(casts):
    palette, before = Palette(), {}
    for cast in casts:
        colours = palette.assign(cast)
        assert len(set(colours.values())) == len(cast)
        assert all(colours[id] == before[id] for id in cast & before.keys())
        before = colours
