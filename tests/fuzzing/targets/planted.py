"""Real parsers with a bug put in, to show that each kind of fault is found."""

import os
from unittest import mock

from fuzzing.target import load, refused
from fuzzing.targets.links import Greetings

from netcore.closing import PeerFault
from netcore.handshake import Inquiry
from overworld.replays import decoding, pictures


class Overrun(load("replays")):
    """A column's length is taken on trust, so a kernel reads past its end."""

    def run(self, case):
        with mock.patch.object(decoding, "unpack_numbers", lambda d, _: pictures.unpack_numbers(d)):
            return super().run(case)


class _Trusting(Greetings):
    seeds = ([Inquiry(after=7).pack()],)

    def run(self, case):
        try:
            if 2**30 < (number := Inquiry.unpack(case[0]).after) <= 2**32:
                self.trust(number)
        except PeerFault as fault:
            return refused(fault)
        return True


class Allocation(_Trusting):
    def trust(self, number):
        try:
            bytes(number)
        except Exception:
            raise PeerFault("it looks like any other refusal") from None


class Hang(_Trusting):
    def trust(self, number):
        sum(range(number**2))  # in C, where no signal handler would run


class Death(_Trusting):
    def trust(self, number):
        os._exit(1)
