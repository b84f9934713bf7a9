import pytest

from kinact.drivers.errors import KinactError
from kinact.drivers.formats import ReadOptions
from kinact.drivers.formats.label_table import LabelRow, read_label_table, write_label_table
from kinact.drivers.formats.labels import (
    Span,
    check_label,
    labels_path,
    read_labels,
    row_problems,
    write_labels,
)

SPANS = [Span(1.5, 2.25, "wave"), Span(62.0, 63.5, "sit down")]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "take.labels.csv"


def read(path, text, **options):
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_labels(path, ReadOptions(**options))


def test_what_is_written_reads_back(path):
    for spans in (
        [],
        [*SPANS, Span(63.0, 64.0, "\u624b\u3092\u632f\u308b")],
        [Span(10.0, 500.0, "background")],
    ):
        write_labels(path, spans[::-1])
        assert read_labels(path) == spans


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffTake 3\r\nLabel; Start ;End;Note;\r\nsit down;62;63,5;;\r\n;;;;\r\n wave ;1,5;2,25;ok;\r\n",
        "start\tend\tlabel\n1,500\t2,250\twave\n62,000\t63,500\tsit\u00a0down",
        'start,end,label\n"1,5","2,25",wave\n# later\n62,"63,5","sit down"\n',
        "start_ms,end_ms,action\n1500,2250,wave\n62000,63500,sit down\n",
        "Start (ms);End (ms);Gesture\n1.500;2.250;wave\n62.000;63.500;sit down\n",
        "start_frame,start_time,end_frame,end_time,label\n45,1.5,68,2.25,wave\n1860,62,1905,63.5,sit down\n",
        "onset,duration,name\ns,s,-\n\uff11\uff0e\uff15,0.75,wave\n62,1.5,sit down\n",
        "start,end,label\n00:00:01.500,0:02.25,wave\n1:02,1m 3.5s,sit down\n",
        "start,end,label\n1.5 s,2250 ms,wave\n62 s,63.5 s,sit down\n",
    ],
)
def test_however_it_was_saved(path, text):
    assert read(path, text) == SPANS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no header"),
        ("1.5,2.25,wave\n", "no header"),
        ("start,end,label\n3,2,wave\n", "line 2: it runs from 3 to 2"),
        ("start,end,label\n1,,wave\n", "line 2: the end '' is not a time"),
        ("start,end,label\n1,2,\n", "line 2: '' cannot be a label"),
        ("start,end,label\n1,2,../up\n", "line 2: '../up' cannot be a label"),
        ("start,end,label\n1,5,2,25,wave\n", "line 2 has 5 cells"),
        ("start,end,label\nsoon,2,wave\n", "line 2: the start 'soon'"),
        (
            "start,end,label\n2026-01-01 10:00:00,2026-01-01 10:00:02,wave\n",
            "since the recording's first row",
        ),
        ("start,end,label\n#REF!,2,wave\n", "'#REF!' is not a time"),
        ("start,end,label\n1,2,wave\n3,4,Wave\n", "both 'wave' and 'Wave'"),
        ("start,end,label\n1500,2250,wave\n", "start_ms,end_ms"),
        ("start_frame,end_frame,label\n45,68,wave\n", "counts frames"),
        ("start,end,label\n1,2,gr\u00fc\u00dfen\n".encode("cp1252"), "Save the file as UTF-8"),
    ],
)
def test_faults_and_open_readings_are_named(path, text, message):
    with pytest.raises(KinactError, match=f"take.labels.csv: .*{message}"):
        read(path, text)


def test_a_comma_that_may_group_thousands_needs_the_option(path):
    text = 'start,end,label\n"1,500","1,502",wave\n'
    with pytest.raises(KinactError, match="--read decimal="):
        read(path, text)
    assert read(path, text, decimal="point") == [Span(1500, 1502, "wave")]
    assert read(path, text, decimal="comma") == [Span(1.5, 1.502, "wave")]


@pytest.mark.parametrize(
    ("cells", "people"),
    [
        (("1", "2"), [1, 2]),
        (("1.0", ""), [1, None]),
        (("Person 3", "NA"), [3, None]),
        (("ana", "bo"), [None, None]),
    ],
)
def test_a_person_column_holds_ids_and_one_of_names_is_the_users_own(path, cells, people):
    spans = read(path, "Person,start,end,label\n{},1,2,wave\n{},1,2,wave\n".format(*cells))
    assert [span.person for span in spans] == people
    write_labels(path, spans)
    assert read_labels(path) == spans


def test_wrong_rows_and_the_users_columns_survive_an_edit(path):
    path.write_text(
        'note;start_ms;end_ms;gesture;person;note;;\n"a;b";1000;2000;wave;1;x;y;\n'
        "c;soon;4000;kick;2;;;\n;5000;6000;a/b;;;;\n;7000;8000;Wave;;;;\n;9000;9500;bow;ana;;;\n"
    )
    table = read_label_table(path)
    causes = [
        None,
        "'soon' is not a time",
        "cannot be a label",
        "both 'wave' and 'Wave'",
        "'ana' is not a person",
    ]
    for problem, cause in zip(row_problems(table.rows), causes, strict=True):
        assert problem is cause is None or cause in problem
    table.rows[2:] = [LabelRow(5, 6.5, "bow")]
    write_label_table(path, table)
    assert path.read_text().splitlines() == [
        "start,end,label,person,note,note,",
        "1.0,2.0,wave,1,a;b,x,y",
        "soon,4.0,kick,2,c,,",
        "5.0,6.5,bow,,,,",
    ]


@pytest.mark.parametrize("name", ["s1.Labels.csv", "S1.LABELS.CSV", "s1.label.tsv", "s1.csv.labels.csv.txt"])
def test_a_label_file_is_found_however_its_name_was_typed(tmp_path, name):
    (tmp_path / "s1.csv").touch()
    (tmp_path / name).touch()
    assert labels_path(tmp_path / "s1.csv").samefile(tmp_path / name)
    assert not labels_path(tmp_path / "s11.csv").exists()


def test_labels_of_any_script_have_one_spelling():
    assert check_label("\u0928\u092e\u0938\u094d\u0924\u0947") == "\u0928\u092e\u0938\u094d\u0924\u0947"
    assert check_label(" cafe\u0301_2-a ") == "caf\u00e9_2-a"
    assert check_label("Background") == "background"


@pytest.mark.parametrize("text", ["", " ", "a/b", "a\\b", "..", "=1+1", "<b>", "a\nb", "a#", "x" * 61])
def test_text_that_could_be_more_than_a_name_is_no_label(text):
    with pytest.raises(KinactError, match="cannot be a label"):
        check_label(text)
