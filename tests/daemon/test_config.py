import re
from contextlib import suppress
from pathlib import Path

import msgspec.inspect
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kinact.daemon.cli.settings import load_settings
from kinact.daemon.config import MAX_SIZE, Config, load_config
from kinact.drivers.errors import KinactError

MANUAL = (Path(__file__).parents[2] / "docs" / "configuration.md").read_text(encoding="utf-8")
EXAMPLE = re.findall(r"```toml\n(.*?)```", MANUAL, re.DOTALL)[0]


@pytest.fixture(scope="module")
def write(tmp_path_factory):
    path = tmp_path_factory.mktemp("etc") / "hall.toml"

    def write(content):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


def test_the_defaults_are_local_and_record_nothing():
    config = load_config()
    assert config == Config()
    assert (config.source, config.bind, config.record) == ("auto", "tcp://127.0.0.1:5556", None)


def test_the_manual_has_a_valid_example_and_names_every_key(write):
    assert load_config(write(EXAMPLE)).sensor == "hall"
    assert [key for key in Config.__struct_fields__ if not re.search(rf"`\[?{key}\]?`", MANUAL)] == []


def test_flags_override_the_file_key_by_key(write):
    path = write(
        'sensor = "hall"\nloop = true\nspeed = 2\n[sensitivity]\nwave = 0.9\nkick = 0.2\n[read]\nfps = 15'
    )
    config = load_settings(path, "max", ["0.6", "kick=0.3"], ["unit=mm"], loop=False, sensor=None)
    assert (config.sensor, config.loop, config.speed) == ("hall", False, "max")
    assert config.sensitivities == {"*": 0.6, "wave": 0.9, "kick": 0.3}
    assert (config.read.fps, config.read.unit) == (15, "mm")


def test_paths_in_the_file_start_at_its_folder_and_flags_do_not(write):
    path = write('source = "a.csv"\nmodel = "m.kinact"\nfallback = "~/f.csv"\n[security]\nallow = ["k.key"]')
    config = load_config(path)
    assert [config.recording, config.model, *config.security.allow] == [
        path.with_name(name) for name in ("a.csv", "m.kinact", "k.key")
    ]
    assert config.fallback == Path.home() / "f.csv"
    config = load_config(path, source="b.csv", model=Path("n.kinact"))
    assert (config.recording, config.model) == (Path("b.csv"), Path("n.kinact"))


def test_a_file_from_notepad_reads_like_a_clean_one(write):
    assert load_config(write("\ufeff" + EXAMPLE.replace("\n", "\r\n"))) == load_config(write(EXAMPLE))


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("modle = 'x'", "unknown key `modle`. Did you mean `model`?"),
        ("[zone]\ndepth = [1, 2]", "unknown key `depth` under [zone]. The keys are x, y, z."),
        ("[zone]\nz = [1, 2]\nfollow = 'first'", "`follow` belongs above the first table"),
        ("[sensitivity]\nwave = 0.5\nfollow = 'first'", "sensitivity"),
        ("[zone]\nz = [3, 1]", "z must be [least, greatest]"),
        ("[zone]\nz = [nan, 1]", "z must be [least, greatest]"),
        ("follow = 'all'", "'everyone'"),
        ("speed = 0", "`speed`"),
        ("speed = nan", "`speed`"),
        ("sensitivity = 5", "`sensitivity`"),
        ("wait_for = -1", "`wait_for`"),
        ("sensor = '../hall'", "`sensor` must be a name"),
        ("model = 3", "`model`: Expected a path"),
        ('model = "C:\\new\\table.kinact"', "single ones"),
        ('source = "C:\\new\\table.csv"', "single ones"),
        ('model = "C:\\Users"', "single ones"),
        ("source = auto", "line 1"),
        ("a = " + "[" * 1900, "not valid TOML"),
        ("a" + ".a" * 20_000 + " = 1", "a line of over"),
        ("speed = " + "9" * 1900, "`speed`"),
        ("sensor = 'hall'".encode("utf-16"), "not UTF-8"),
        ("#" * (MAX_SIZE + 1), "not a configuration file"),
    ],
    ids=lambda value: ascii(value[:24]),
)
def test_a_mistake_is_named_with_its_file(write, content, complaint):
    with pytest.raises(KinactError, match=r"hall\.toml") as refusal:
        load_config(write(content))
    assert complaint in str(refusal.value)


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        ({"speed": "fast"}, "--speed fast"),
        ({"speed": "-1"}, "`speed`"),
        ({"sensitivity": ["wave"]}, "--sensitivity wave"),
        ({"sensitivity": ["wave=2"]}, "sensitivity"),
        ({"follow": "me"}, "'nearest'"),
    ],
)
def test_a_bad_flag_is_named(flags, complaint):
    with pytest.raises(KinactError, match=complaint):
        load_settings(None, **flags)


def dotted_keys(kind):
    for option in getattr(kind, "types", [kind]):
        for field in getattr(option, "fields", ()):
            yield field.encode_name
            yield from (f"{field.encode_name}.{key}" for key in dotted_keys(field.type))


WORDS = [
    "true",
    "nan",
    "-inf",
    "1e999",
    "0",
    "-1",
    "0.5",
    "2" * 30,
    "1979-05-27",
    "07:32:00",
    '"\\u0000"',
    "'~x'",
]
VALUES = st.recursive(
    st.sampled_from(WORDS) | st.text(max_size=6).map("'{}'".format),
    lambda inner: (
        st.lists(inner, max_size=3).map(lambda items: f"[{', '.join(items)}]")
        | inner.map("{{z = {}}}".format)
    ),
    max_leaves=4,
)
KEYS = st.sampled_from(list(dotted_keys(msgspec.inspect.type_info(Config))))


@settings(max_examples=400)
@given(st.dictionaries(KEYS, VALUES, max_size=2))
def test_any_value_under_any_key_is_read_or_refused(write, table):
    with suppress(KinactError):
        assert isinstance(load_config(write("\n".join(f"{k} = {v}" for k, v in table.items()))), Config)


@settings(max_examples=200)
@given(st.integers(0, len(EXAMPLE)), st.integers(0, 20), st.binary(max_size=4))
def test_a_damaged_file_is_read_or_refused(write, place, removed, inserted):
    with suppress(KinactError):
        content = EXAMPLE[:place].encode() + inserted + EXAMPLE[place + removed :].encode()
        assert isinstance(load_config(write(content)), Config)
