"""The choice of event loop, and the open-file limit."""

import asyncio
import sys

import pytest

from netcore import eventloop

resource = pytest.importorskip("resource")


async def loop_package():
    return type(asyncio.get_running_loop()).__module__.partition(".")[0]


def test_uvloop_is_used_where_it_is_installed_and_asyncio_where_not(monkeypatch):
    assert eventloop.run(loop_package()) == "uvloop"
    monkeypatch.setitem(sys.modules, "uvloop", None)
    assert eventloop.run(loop_package()) == "asyncio"


@pytest.fixture
def file_limit(monkeypatch):
    limit = [1024, 4096]

    def set_limit(_kind, pair):
        limit[:] = pair

    monkeypatch.setattr(resource, "getrlimit", lambda _kind: tuple(limit))
    monkeypatch.setattr(resource, "setrlimit", set_limit)
    return limit


def test_the_file_limit_is_raised_to_fit_and_never_lowered(file_limit):
    eventloop.allow_sockets(2000)
    eventloop.allow_sockets(10)
    assert file_limit == [2128, 4096]


def test_past_the_hard_limit_it_goes_as_far_as_it_can_and_says_how_to_go_on(file_limit):
    with pytest.raises(OSError, match=r"may have 4096\. .*ulimit -n 5128"):
        eventloop.allow_sockets(5000)
    assert file_limit == [4096, 4096]
