"""What is listed here is promised for good. To change it is to change that promise."""

import enum
import importlib
import inspect
import re
import subprocess
import sys
from pathlib import Path

import pytest
from smallgames import Hero, hero_game

import overworld as ow

ROOT = Path(__file__).parents[2]

SCENE = "all entity_count get name nearest pairs size_m state tick_hz within"
CLIENT = """on_broadcast report asset asset_index
    bytes_received clock_offset_s close close_reason command connected me name on_change
    on_enter on_event on_leave resumes round_trip_s session_id set_input take_events tick world
        release_authority request_authority corrections drawn is_spectator on_move room on_item"""
NODE = "hide_from show_to shown_to"
TASK = """abort channel children fail fields finish is_authority move_from move_to on_demote on_end
    on_promote on_resume on_start on_suspend parent priority result status type_name
    update_authority update_clone woken_by"""
MODERATION = "ban bans cheat_log kick unban"
PROMISED = {
    "Access": """allow_guests bans_file cheat_guard key key_file mint_token origins second_login
        tls_cert_file tls_key_file trusted_proxies uncapped""",
    "Angle": "",
    "Assets": "hash_of",
    "Audience": "CONTROLLER EVERYONE NEXT_AUTHORITY SERVER SHOWN",
    "Ban": "account address reason until",
    "Bool": "",
    "CheatGuard": "action ban_s delay_s half_life_s log_file threshold",
    "Client": f"{CLIENT} events step ticks",
    "Command": "type_name",
    "CommandError": "code",
    "Data": "",
    "DataError": "",
    "DeclarationError": "",
    "Disconnected": "code reason",
    "Entity": """alive authority_id controller controller_id epoch id input is_authority node
        has_node type_name visibility""",
    "EntityGone": "",
    "Enum": "",
    "Event": "type_name",
    "Flee": f"{TASK} beyond_m has_target speed_m_s target x y",
    "Float": "",
    "Follow": f"{TASK} speed_m_s target within_m",
    "Game": """assets on_client_update
        on_tune inspector_panel kit need leave_ratio task_mover task_pacer
        on_login on_load save_migration
        budget_bytes_per_s declare name on_command on_event on_join on_leave on_message
        on_resume on_start on_stop on_suspend size_m system tick_hz use view_m
        on_authority_request validator metric invariant rewind_s web on_admit on_spectate rooms""",
    "GoTo": f"{TASK} has_target speed_m_s target within_m x y",
    "Input": "type_name",
    "Int": "",
    "Item": "replace type_name",
    "Job": "done result",
    "JoinRefused": "code",
    "JoinRequest": "account claims data is_spectator moved_from name",
    "Kit": "can_split install is_sole warm_up",
    "LimitExceeded": "",
    "Limits": """joins_per_minute links_per_address login_s pending_logins
        overload_s saved_worlds all_asset_bytes_per_s asset_bytes_per_s
        audited_sessions burst_s bytes_per_s catch_up_steps close_s commands_per_tick
        entities events_per_tick handshake_bytes handshake_s jobs joins_per_tick keepalive_s
        message_bytes messages_per_s outbox_bytes pending_links players queued_commands
        queued_inputs queued_messages resume_s silence_s timers unacked_bytes unacked_s worlds
        write_buffer_bytes
        authority_silence_s held_entities upload_bytes_per_s
        rooms_per_address rooms_per_minute""",
    "Link": "bytes_per_s cut is_cut jitter_ms latency_ms restore stall_ms stalls_per_s",
    "List": "",
    "Login": "account address claims name token world",
    "Look": "bar color color_by color_from colors label opacity shape size_m",
    "Map": "",
    "Message": "type_name",
    "Migration": "NEAREST ON_REQUEST PINNED SERVER",
    "Mirror": SCENE,
    "Node": NODE,
    "NotAuthority": "",
    "OldSave": "convert derive drop rename",
    "Options": "type_name",
    "Pairs": "distance_m first second",
    "Parallel": f"{TASK} race",
    "Phase": "DECIDE INPUT LATE PHYSICS POST_PHYSICS PRE_PHYSICS SENSE",
    "Pose": "heading x y z",
    "Profile": "type_name",
    "Reconnect": "attempt_s backoff_s give_up_s silence_s",
    "Ref": "",
    "Repeat": f"{TASK} rounds times",
    "Replay": """arrays at close events first_tick game is_complete is_private last_tick markers
        play tick_hz world""",
    "ReplayError": "",
    "Reply": "done result",
    "RoomInfo": "code label listed locked name options players seats spectators",
    "Rooms": "saved clients_create empty_s options seats spectators",
    "SaveError": "",
    "SaveStore": "close commit delete get keys open put",
    "SavedResource": "from_save merge to_save",
    "Selection": "authority_id controller_id has_node ids input node visibility",
    "Sequence": TASK,
    "Server": f"""{MODERATION} save counters open_world recording stop url wait_stopped world
        worlds admin_url broadcast tune""",
    "Session": """claims suspect account profile
        active avatar budget_bytes_per_s data id input kick name round_trip_s suspended
        team view_m viewpoint
        takes_authority is_spectator move_to""",
    "SimulatedClient": f"{CLIENT} link session",
    "Simulation": f"""broadcast tune add_shard shards
        {MODERATION} save assert_converged counters join list_rooms
        recording run step stop world worlds""",
    "Sleep": "",
    "Stage": "LOADING PAUSED RUNNING STOPPING",
    "SyncClient": f"{CLIENT} poll step",
    "Task": TASK,
    "Tasks": f"channels {NODE} current find start",
    "Text": "",
    "Transform": f"{NODE} heading x y z",
    "Tunables": "type_name",
    "Visibility": "always hidden team",
    "Wait": f"{TASK} has_begun seconds",
    "Wander": f"{TASK} pause_s radius_m speed_m_s x y",
    "World": f"""timed asset asset_index viewpoints
        save kit
        {SCENE} cancel_timer despawn emit having owned resource restore rng seed send
        sessions set_timer spawn spawn_many stage store submit tick time_s tunables
        attach attached detach hand_over is_lead is_server mark rewind
        close code empty_s label list_rooms listed locked open_room options seats spectators
        wake""",
    "connect": "",
    "connect_sync": "",
    "list_rooms": "",
    "open_replay": "",
    "parallel_env": "",
    "serve": "",
}
# Only a field's constructor is promised. Its members, like `Disconnected.of`, serve the layers.
FIELDS = {"Angle", "Bool", "Data", "Enum", "Float", "Int", "List", "Map", "Ref", "Text"}
UNPROMISED = {"Disconnected": {"of"}}


@pytest.fixture(scope="module")
def own_attributes():
    """What instances have that their classes do not show."""
    game = hero_game()
    sim = ow.Simulation(game)
    client = sim.join()
    samples = [
        *(game, sim, sim.world, client, client.world, sim.world.all(Hero), sim.world.submit(list)),
        *(sim.world.pairs(Hero, Hero, within_m=1), ow.CommandError(""), ow.Disconnected("")),
        *(ow.connect("ws://127.0.0.1:1"), ow.serve(game, port=0)),
        *(client.room, ow.JoinRequest("ann"), ow.JoinRefused("")),
        *(ow.Access(), ow.Ban("ann", None, "", None)),
    ]
    found = {type(sample): set(vars(sample)) for sample in samples}
    with ow.open_replay(ROOT / "tests/replays/fixtures/version-1.owr") as replay:
        found[ow.Replay] = set(vars(replay))
    found[ow.SyncClient] = found[ow.Client]
    return found | {ow.Entity: set(vars(client.session.avatar))}


def members(name, own_attributes):
    value = getattr(ow, name)
    if not inspect.isclass(value) or name in FIELDS:
        return set()
    if issubclass(value, enum.Enum):
        return set(value.__members__)
    ours = [base for base in value.__mro__ if base.__module__ not in sys.stdlib_module_names]
    found = own_attributes.get(value, set()).union(*map(vars, ours))
    return {member for member in found if member[0] != "_"} - UNPROMISED.get(name, set())


def test_the_public_names_are_the_promised_ones():
    assert ow.__all__ == dir(ow) == list(PROMISED)


@pytest.mark.parametrize("name", PROMISED)
def test_the_public_members_are_the_promised_ones(name, own_attributes):
    assert members(name, own_attributes) == set(PROMISED[name].split())


@pytest.mark.parametrize("name", PROMISED)
def test_each_name_and_method_has_a_docstring_of_its_own(name):
    value = getattr(ow, name)
    assert value.__doc__
    for member in PROMISED[name].split():
        found = inspect.getattr_static(value, member, None)
        if inspect.isfunction(found) or isinstance(found, property):
            assert found.__doc__, member


@pytest.mark.parametrize("name", PROMISED)
def test_the_reference_has_each_name_with_its_members(name):
    sections = re.split(r"^#+ ", (ROOT / "docs/reference.md").read_text(), flags=re.MULTILINE)
    text = "".join(section for section in sections if re.search(rf"`ow\.{name}\b", section))
    assert text
    assert [m for m in PROMISED[name].split() if not re.search(rf"`@?{m}\b", text)] == []


# Classes that users are handed and never name, by the section of the reference that has each
HANDED_OUT = {
    ("client_sdk.item_reports", "ItemChange", "`ow.Client`"): "entity item key kind old path",
    ("gameplay.engine.tasks.moving", "Moves", "`ow.Game`"): """arrived dt_s has_target is_due lost
        mode range_m speed_m_s x y z""",
    ("overworld.cluster.simulated", "SimulatedShard", "`ow.Simulation`"): """cut drain freeze
        is_running kill restart restore world worlds""",
    ("overworld.trials.trial", "Outcome", "The `ow_simulate`"): """lent_mid_task metrics migrations
        resumes seed state_hash ticks violations""",
}


@pytest.mark.parametrize(("module", "name", "heading"), HANDED_OUT)
def test_what_is_handed_out_has_the_promised_members(module, name, heading):
    cls, promised = (
        getattr(importlib.import_module(module), name),
        HANDED_OUT[module, name, heading],
    )
    found = {each for each in (*vars(cls), *inspect.get_annotations(cls)) if each[0] != "_"}
    assert sorted(found) == promised.split()
    section = (ROOT / "docs/reference.md").read_text().split(f"# {heading}")[1].split("\n#")[0]
    assert [each for each in found if not re.search(rf"`{each}\b", section)] == []


def test_a_misspelt_name_gets_a_suggestion():
    with pytest.raises(AttributeError, match="Simulation"):
        _ = ow.Simulaton


def test_importing_the_package_loads_neither_numpy_nor_numba():
    code = "import sys, overworld; print({'numpy', 'numba'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


# Strict mode reports an ignore that is not needed, so each one below is a mistake that is caught.
TYPED_GAME = """
from typing import Any, assert_type

import overworld as ow
from coins import Coin, Collected, Player, Rename, game


class Tally:
    total = 0


class Decay(ow.Kit):
    def install(self, game: ow.Game) -> None:
        game.system(ow.Phase.LATE, every_s=1, after=["collect"])(self.decay)

    def decay(self, world: ow.World, dt_s: float) -> None:
        coins = world.owned(Coin)
        world.despawn(coins[coins.prize.value < 2])
        for coin in world.within(coins, of=(1, 2), radius_m=5):
            assert_type(coin.prize.value, int)
        for player, _ in world.pairs(Player, coins, within_m=1):
            assert_type(player.badge.name, str)
            world.emit(Collected(by=player), near=player, to=world.sessions)


def saved(world: ow.World, job: ow.Job) -> None:
    assert_type(world.resource(Tally), Tally)
    assert_type(world.spawn_many(Coin, 3, prize={"value": [1, 2, 3]}), ow.Selection[Coin])
    assert_type(world.spawn("Coin"), Any)
    coin = world.spawn(Coin, at=(1, 2), prize={"value": 5})
    coin.transform.x += 1
    coin.prize.value = "five"  # type: ignore[assignment]
    coin.prize.valeu = 5  # type: ignore[attr-defined]
    world.emit(Rename())  # type: ignore[arg-type]
    ow.Wrold  # type: ignore[attr-defined]


async def play() -> None:
    assert_type(game.use(Decay()), Decay)
    sim = ow.Simulation(game, seed=1, limits=ow.Limits(players=2))
    sim.world.submit(lambda: 1, then=saved)
    assert_type(sim.join("ann").command(Rename(name="Ann")), ow.Reply)
    async with ow.serve(game, port=0) as server, ow.connect(server.url, game=game) as client:
        assert_type(client.world.all(Coin)[0], Coin)
"""


def test_a_typed_game_passes_strict_mypy_and_its_mistakes_do_not(tmp_path):
    (tmp_path / "typed_game.py").write_text(TYPED_GAME)
    files = [tmp_path / "typed_game.py", ROOT / "examples/coins.py"]
    command = [sys.executable, "-m", "mypy", "--strict", *files]  # with the checkout's own cache
    checked = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert checked.returncode == 0, checked.stdout + checked.stderr
