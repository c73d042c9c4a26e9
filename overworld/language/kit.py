"""The kit that has a model put residents' answers in its own words."""

import asyncio
import functools
import logging
import os
from collections import deque

from gameplay.datafiles import DataFile
from gameplay.engine import api as ow
from gameplay.talk.conversations import Conversation
from gameplay.talk.dialogue import Turn
from gameplay.talk.kit import DATA, Talk
from gameplay.talk.prompting import Attempt, Prompting
from overworld.language.endpoint import Endpoint, EndpointError

_FAILURES_BEFORE_REST, _REST_S = 3, 30
_log = logging.getLogger("overworld")


class LanguageModelTunables(ow.Tunables, server_only=["talk_url", "talk_model"]):
    talk_url = ow.Text(max_chars=512)
    talk_model = ow.Text(max_chars=128, default="default")
    talk_timeout_s = ow.Float(0.05, 120, default=8)
    talk_tries = ow.Int(1, 5, default=2)
    talk_requests = ow.Int(1, 64, default=4)


class Requests:
    """One world's dealings with the endpoint."""

    def __init__(self) -> None:
        self.open = self.failures = 0
        self.resting_until_s = 0.0
        self.attempts: deque[Attempt] = deque(maxlen=256)


class LanguageModel(ow.Kit):
    """Has the model at the tunable `talk_url` word what residents say. With none, it does nothing.

    `prompting` is the file of the prompt and the scores' limits. `key_variable` names the
    environment variable that holds the API key, if the endpoint wants one.
    """

    is_sole = True
    PROMPTING = DATA / "prompting.yaml"

    def __init__(
        self, *, prompting: DataFile = PROMPTING, key_variable: str = "TALK_API_KEY"
    ) -> None:
        if not isinstance(key_variable, str) or not key_variable.isidentifier():
            raise ow.DeclarationError("LanguageModel: key_variable is the name of a variable")
        self._prompting, self._key_variable = Prompting(prompting), key_variable

    @staticmethod
    def attempts(world: ow.World) -> list[Attempt]:
        """The last 256 tries at a reply, the oldest first."""
        return list(world.resource(Requests).attempts)

    def install(self, game: ow.Game) -> None:
        """Declare the tunables, and install `Talk` if the game has not."""
        game.need(Talk)._rephrase = self._rephrase
        game.declare(tunables=LanguageModelTunables)

    def warm_up(self) -> None:
        """Load the HTTP client, since an operator may switch the model on between two ticks."""
        import aiohttp  # noqa: F401

    def _rephrase(self, conversation: Conversation, turn: Turn) -> bool:
        world = conversation.world
        settings, requests = world.tunables, world.resource(Requests)
        is_full = requests.open >= settings.talk_requests
        if not settings.talk_url or is_full or world.time_s < requests.resting_until_s:
            return False
        key = os.environ.get(self._key_variable, "").strip()
        endpoint = Endpoint(settings.talk_url.strip(), settings.talk_model, key)
        messages = self._prompting.messages(turn, conversation.history)
        traits, timeout_s = conversation.mind.traits, settings.talk_timeout_s
        earlier = " ".join(line for said, line in conversation.history if said != turn.said)
        seeds = range(world.tick, world.tick + settings.talk_tries)

        async def ask_language_model() -> list[Attempt]:
            attempts = []
            try:
                async with asyncio.timeout(timeout_s):
                    for seed in seeds:
                        reply = await endpoint.complete(messages, seed)
                        attempts.append(self._prompting.judge(reply, turn, traits, earlier))
                        if not attempts[-1].fault:
                            break
            except TimeoutError:
                attempts.append(Attempt(turn.said, fault=f"endpoint: no reply in {timeout_s:g} s"))
            except EndpointError as error:
                attempts.append(Attempt(turn.said, fault=f"endpoint: {error}"))
            return attempts

        try:
            world.submit(ask_language_model, then=functools.partial(_deliver, conversation, turn))
        except ow.LimitExceeded:
            return False
        requests.open += 1
        return True


def _deliver(conversation: Conversation, turn: Turn, world: ow.World, job: ow.Job) -> None:
    requests, text = world.resource(Requests), ""
    requests.open -= 1
    try:
        attempts = job.result()
        requests.attempts.extend(attempts)
        text = "" if attempts[-1].fault else attempts[-1].text
        _note_health(world, requests, attempts[0].fault)
    finally:
        if conversation.waiting is turn:
            conversation.speak(turn, text)


def _note_health(world: ow.World, requests: Requests, fault: str) -> None:
    requests.failures = requests.failures + 1 if fault.startswith("endpoint") else 0
    if requests.failures >= _FAILURES_BEFORE_REST:
        requests.resting_until_s = world.time_s + _REST_S
    if requests.failures == 1:
        _log.warning("Residents use composed lines while their language model fails (%s)", fault)
