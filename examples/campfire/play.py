"""A pygame client for the campfire: python play.py [URL [NAME]]"""

import math
import sys
from collections.abc import Mapping
from concurrent.futures import Future
from typing import Any

import pygame
from game import FIRE_AT, FULL_FIRE_S, PACK_HOLDS, SIZE_M, Camper, Chest, Find, Put, Take, game

import overworld as ow

PIXELS_PER_M = 16
SIDE = SIZE_M * PIXELS_PER_M
MOVES = {pygame.K_w: (0, 1), pygame.K_a: (-1, 0), pygame.K_s: (0, -1), pygame.K_d: (1, 0)}
COMMANDS = {pygame.K_SPACE: Put, pygame.K_t: Take}
HELP = "WASD walks. Space burns or stores. T takes from the chest."
GRASS, GLOW, FLAME = "#14261c", "#2f3a20", "#ff9d3c"
ME, FRIEND, WOOD, CONE, INK = "#7fd4ff", "#f58fc0", "#b07a45", "#d9c36a", "#f0ead8"


def on_screen(x: float, y: float) -> pygame.Vector2:
    return pygame.Vector2(x * PIXELS_PER_M, SIDE - y * PIXELS_PER_M)


def listing(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count} {kind}" for kind, count in counts.items()) or "empty"


class Window:
    def __init__(self, client: ow.SyncClient) -> None:
        pygame.init()
        pygame.display.set_caption(f"Campfire: {client.name}")
        self.screen = pygame.display.set_mode((SIDE, SIDE + 76))
        self.message = HELP
        self._client = client
        self._font = pygame.font.Font(size=24)
        self._held: set[int] = set()

    def frame(self) -> bool:
        """Read the keys, apply what the server has sent, and draw. False once it is closed."""
        for event in pygame.event.get():
            if event.type == pygame.QUIT:
                return False
            if event.type == pygame.KEYUP:
                self._held.discard(event.key)
            elif event.type == pygame.KEYDOWN:
                self._held.add(event.key)
                self.message = HELP
                if event.key in COMMANDS:
                    self._client.command(COMMANDS[event.key]()).add_done_callback(self._answered)
        moves = [MOVES[key] for key in self._held & MOVES.keys()]
        self._client.set_input(x=sum(x for x, _ in moves), y=sum(y for _, y in moves))
        self._client.poll()
        if self._client.me is not None:
            self._draw_camp()
            self._draw_panel()
        pygame.display.flip()
        return True

    def _answered(self, reply: Future[Any]) -> None:
        self.message = str(reply.exception() or HELP)

    def _draw_camp(self) -> None:
        client, screen = self._client, self.screen
        screen.fill(GRASS)
        size = math.sqrt(client.world.state.left_s / FULL_FIRE_S)
        flicker = 1 + math.sin(pygame.time.get_ticks() / 70) / 12
        pygame.draw.circle(screen, GLOW, on_screen(*FIRE_AT), 20 + 130 * size)
        pygame.draw.circle(screen, "#55504a", on_screen(*FIRE_AT), 22, width=5)
        pygame.draw.circle(screen, FLAME, on_screen(*FIRE_AT), 18 * size * flicker)
        for find in client.world.all(Find):
            at = on_screen(find.transform.x, find.transform.y)
            if find.stuff.kind == "wood":
                pygame.draw.line(screen, WOOD, at - (8, 4), at - (-8, -4), width=6)
            else:
                pygame.draw.circle(screen, CONE, at, 4)
        for chest in client.world.all(Chest):
            at = on_screen(chest.transform.x, chest.transform.y)
            pygame.draw.rect(screen, WOOD, (at - (13, 9), (26, 18)), border_radius=3)
            if chest.pack is not None:  # the server shows it only to those beside it
                self._write(listing(chest.pack.counts), midtop=at - (0, -14))
        for camper in client.world.all(Camper):
            at = on_screen(*client.drawn(camper)[:2])
            pygame.draw.circle(screen, ME if camper == client.me else FRIEND, at, 8)
            self._write(camper.badge.name, midbottom=at - (0, 10))

    def _draw_panel(self) -> None:
        fire, counts = self._client.world.state, self._client.me.pack.counts
        self.screen.fill("black", (0, SIDE, SIDE, 76))
        self.screen.fill(FLAME, (0, SIDE, SIDE * fire.left_s // FULL_FIRE_S, 6))
        pack = f"Pack ({sum(counts.values())}/{PACK_HOLDS}): {listing(counts)}"
        self._write(pack, topleft=(12, SIDE + 18))
        self._write(f"Alight {fire.burnt_s} s, best {fire.best_s} s", topright=(628, SIDE + 18))
        message = self.message if self._client.connected else "Reconnecting ..."
        self._write(message, topleft=(12, SIDE + 46))

    def _write(self, text: str, **place: Any) -> None:
        image = self._font.render(text, True, INK)
        self.screen.blit(image, image.get_rect(**place))


def main(url: str = "ws://127.0.0.1:7777", name: str = "camper") -> None:
    with ow.connect_sync(url, name=name, game=game, predict=True) as client:
        window, clock = Window(client), pygame.time.Clock()
        while window.frame():
            clock.tick(60)


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except ow.Disconnected as error:
        sys.exit(error.reason)
