"""A few residents, a player beside one of them, and a mock of a model's endpoint."""

import contextlib
import functools
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import overworld as ow
from overworld.kits.minds import Minds
from overworld.kits.sky import Sky
from overworld.kits.talk import LanguageModel, Talk, TalkEnded, TalkLine, TalkSay, TalkTo


class Steer(ow.Input):
    x = ow.Float(-1, 1, step=0.01)
    y = ow.Float(-1, 1, step=0.01)


class Caller(ow.Entity):
    transform = ow.Transform()


def arrive(world, session):
    at = Minds.of(world)[0].entity.transform
    world.spawn(Caller, at=(at.x, at.y + 2), controller=session)


@functools.cache
def hamlet(walk_m_s=0.01, **talk):
    game = ow.Game("hamlet", entities=[Caller], input=Steer, size_m=200, view_m=300, tick_hz=4)
    game.use(Sky(speed=1, hour=9, weather="clear"))
    game.use(Minds(6, walk_m_s=walk_m_s))
    game.use(Talk(**talk))
    game.use(LanguageModel())
    game.on_join(arrive)
    return game


class Visit:
    def __init__(self, sim=None, name="ann", **options):
        self.sim = sim or ow.Simulation(options.pop("game", None) or hamlet(), **options)
        self.world, self.society = self.sim.world, Minds.of(self.sim.world)
        self.player = self.sim.join(name, account=name)
        self.session, self.mind = self.player.session, self.society[0]
        self.lines, self.endings = [], []

    def wait(self, seconds=1):
        self.sim.run(seconds=seconds)
        for event in self.player.take_events():
            if isinstance(event, TalkLine):
                self.lines.append(event)
            elif isinstance(event, TalkEnded):
                self.endings.append(event.reason)

    def send(self, command):
        reply = self.player.command(command)
        self.wait()
        reply.result()
        return self.lines[-1].text

    def stand_by(self, mind, away_m=2):
        own, at = self.session.avatar.transform, mind.entity.transform
        own.x, own.y = at.x, at.y + away_m

    def greet(self, mind=None):
        self.stand_by(mind := mind or self.mind)
        return self.send(TalkTo(resident=mind.entity))

    def say(self, text):
        return self.send(TalkSay(text=text))

    def befriend(self):
        for _ in range(3):
            self.mind.undergo("help", by=self.session)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        mock = self.server
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        mock.requests.append({"path": self.path, "key": self.headers["Authorization"]} | request)
        reply = mock.replies.pop(0) if len(mock.replies) > 1 else mock.replies[0]
        with contextlib.suppress(OSError):
            if callable(reply):
                reply(self)
                return
            if isinstance(reply, str):
                reply = json.dumps({"choices": [{"message": {"content": reply}}]}).encode()
            self.begin()
            self.wfile.write(reply)

    def begin(self, status=200, **headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def mock_endpoint(*replies):
    """Each reply is a text, a whole body, or a function of the handler. The last is repeated."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as mock:
        mock.replies, mock.requests, mock.is_over = list(replies), [], threading.Event()
        mock.url = f"http://127.0.0.1:{mock.server_port}/v1"
        threading.Thread(target=mock.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield mock
        finally:
            mock.is_over.set()
            mock.shutdown()
