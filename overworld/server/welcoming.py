"""The message that tells a client which session it has, and what the game is."""

from typing import TYPE_CHECKING

from netcore.handshake import Hello
from netcore.messages import Kind, pack_message
from overworld.server.stay import Stay

if TYPE_CHECKING:
    from overworld.server.hosted_world import HostedWorld


def welcome_for(world: "HostedWorld", stay: Stay, hello: Hello, is_audited: bool) -> bytes:
    engine, session, schema = world.engine, stay.session, world.engine.store.schema
    room = engine.room.describe()
    # After a resume, older mail about the room comes again, so the newest must follow it.
    if session._room_told is None:
        session._room_told = room
    welcome = {
        "session": session.id,
        "world": engine.world.name,
        "game": engine.game.name,
        "tick": engine.tick,  # of which a snapshot has only the low 32 bits
        "audit": is_audited,
        "secret": stay.secret,
        "resume_s": world.host.limits.resume_s,
        "commands_received": session._commands_received,
        "view_m": session.view_m,
        "room": room,
        "spectator": session.is_spectator,
        "pace": "lockstep" if engine.around.is_lockstep else "realtime",
        "moves": stay.moves,
        "answers": stay.answers,
        "looks": schema.looks,
        "assets": engine.game._offers.indexes,
        "schema_hash": schema.hash,
    }
    if hello.schema_hash != schema.hash:  # it can be most of what a resume costs
        welcome["schema"] = schema.description
    if world.host.is_shard:
        welcome["fallbacks"] = world.host.fallbacks
        welcome["inputs_applied"] = stay.crossing and stay.crossing.inputs_applied
    return pack_message(Kind.WELCOME, welcome)
