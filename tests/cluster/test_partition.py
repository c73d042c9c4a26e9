import os
import subprocess
import sys

from commandline import ROOT, environment
from web import programs


def test_a_shard_that_is_partitioned_off_stands_still_and_later_joins_again(tmp_path):
    programs.nats_server()
    program = [sys.executable, ROOT / "tests/cluster/partitioned.py", tmp_path, programs.ip()]
    path = str(ROOT), str(ROOT / "tests"), os.environ.get("PYTHONPATH")
    done = subprocess.run(
        [programs.unshare(), "--map-root-user", "--net", *program],
        env=environment(PYTHONPATH=os.pathsep.join(filter(None, path))),
        capture_output=True,
        text=True,
        timeout=280,
    )
    assert done.stdout == "one authority throughout\n", done.stderr
    assert "could not renew its lease" in done.stderr
    assert "It joins again, empty" in done.stderr
