import json
import sys
from types import SimpleNamespace

import pytest

from overworld.cli.app import main
from overworld.kits.terrain import Atlas


@pytest.fixture
def bake(tmp_path, monkeypatch, capsys):
    """Runs the command in this process, on a source with this text."""
    monkeypatch.chdir(tmp_path)

    def run(text, *flags, out="out", as_json=True):
        (tmp_path / "land.toml").write_text(text, encoding="utf-8")
        flags += ("--json",) * as_json
        monkeypatch.setattr(sys, "argv", ["overworld", "bake", "land.toml", "--out", out, *flags])
        with pytest.raises(SystemExit) as ended:
            main()
        said = capsys.readouterr()
        done = SimpleNamespace(status=ended.value.code, out=said.out, err=said.err)
        if as_json and said.out:
            vars(done).update(json.loads(said.out), atlas=Atlas.open(tmp_path / out))
        return done

    return run
