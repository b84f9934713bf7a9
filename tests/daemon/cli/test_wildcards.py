from kinact.daemon.cli.main import expand_wildcards


def test_files_are_expanded_and_a_star_for_every_label_is_not(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("b.csv", "a.csv"):
        (tmp_path / name).touch()
    options = ["--keep", "*", "-o", "new.kinact"]
    assert expand_wildcards(["train", "*.csv", *options]) == ["train", "a.csv", "b.csv", *options]
