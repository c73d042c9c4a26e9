import pytest

from overworld.cli.options import settings_from
from overworld.failure import Failure
from overworld.settings import Settings, from_environment, from_file, from_flags, gather

CLEAN = '# café\nport = 9000\nworlds = ["a", "b"]\nlog_level = "debug"\n\n[limits]\nplayers = 8\n'


def read(tmp_path, content):
    path = tmp_path / "server.toml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return gather(from_file(path))


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "  \n\n"),
        CLEAN.replace("port", "Port").replace("limits", "LIMITS").replace("debug", "DEBUG"),
        CLEAN.replace("log_level", "log-level").replace("9000", '"9000"'),
        CLEAN.replace('["a", "b"]', '"a; b"'),
    ],
)
def test_a_file_as_people_save_it_reads_like_the_clean_one(tmp_path, content):
    expected = Settings(port=9000, worlds=["a", "b"], log_level="debug", limits={"players": 8})
    assert read(tmp_path, content) == expected


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (CLEAN.replace("port", "prot"), r"server.toml, line 2: .*'prot'. Did you mean 'port'"),
        (CLEAN.replace("9000", "90000"), r"line 2: port cannot be 90000"),
        (CLEAN.replace("9000", "true"), r"line 2: port cannot be True"),
        (CLEAN.replace("players", "player"), r"line 7: .*Did you mean 'players'"),
        (CLEAN.replace("= 8", "= 0"), r"line 7: the limit players must be a whole number above 0"),
        (CLEAN.replace("= 8", "= 8.5"), r"line 7: the limit players must be a whole number"),
        (CLEAN.replace("= 8", "= nan"), r"line 7: the limit players"),
        (CLEAN.replace("= 9000", ": 9000"), r"not valid TOML.*line 2"),
        ("PORT = 1\n" + CLEAN, r"port is set twice"),
        ("limits = 3", r"limits is a table"),
        (CLEAN.encode("cp1252"), r"line 1: this is not UTF-8"),
        pytest.param("#" * (2**20 + 1), r"too big", id="huge"),
    ],
)
def test_a_bad_file_is_refused_with_its_line_and_cause(tmp_path, content, expected):
    with pytest.raises(Failure, match=expected):
        read(tmp_path, content)


def test_a_bad_variable_or_flag_is_named():
    with pytest.raises(Failure, match="OVERWORLD_LIMITS_SILENCE_S: "):
        gather(from_environment({"OVERWORLD_LIMITS_SILENCE_S": "soon"}))
    with pytest.raises(Failure, match="--set takes KEY=VALUE"):
        gather(from_flags({}, tunables=("--set", ["entities"])))


def test_an_unknown_variable_is_only_a_warning(caplog):
    settings = gather(from_environment({"OVERWORLD_PROT": "1", "OVERWORLD_WORLDS": "3"}))
    assert settings.worlds == ["default", "world-2", "world-3"]
    assert "OVERWORLD_PROT is ignored" in caplog.text


def test_a_variable_that_is_read_elsewhere_is_no_warning(caplog):
    given = {f"OVERWORLD_{name}": "x" for name in ("ADMIN_TOKEN", "CACHE", "CONFIG")}
    assert (list(from_environment(given)), caplog.text) == ([], "")


def test_settings_that_do_not_go_together_are_named(caplog):
    settings_from(None, {"save_every_s": 5}, None, None)
    assert "save_every_s does nothing without --save" in caplog.text
    with pytest.raises(Failure, match="save and bans_file are both"):
        settings_from(None, {"save": "x.db", "bans_file": "./x.db"}, None, None)
