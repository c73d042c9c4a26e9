"""The kit that gives a world land."""

from gameplay.engine import api as ow
from gameplay.terrain.atlas import Atlas
from gameplay.terrain.ground import Ground, open_ground


class _Held:
    ground: Ground | None = None


class Terrain(ow.Kit):
    """Gives each world the land of an atlas."""

    def __init__(self, land: Atlas) -> None:
        self._atlas = land

    @classmethod
    def of(cls, world: ow.World) -> Ground:
        """The land of a world. In a game without this kit, that is level grass at height 0."""
        held = world.resource(_Held)
        if held.ground is None:
            kit = world.kit(cls)
            held.ground = open_ground() if kit is None else kit._whole()
        return held.ground

    def _whole(self) -> Ground:
        atlas = self._atlas
        ground = Ground(atlas, atlas.rows * atlas.columns)
        for row in range(atlas.rows):
            for column in range(atlas.columns):
                ground.put((column, row), atlas.tile((column, row)))
        return ground

    def install(self, game: ow.Game) -> None:
        """Check that the land covers the world."""
        size_m = self._atlas.manifest.size_m
        if any(land < world for land, world in zip(size_m, game.size_m, strict=True)):
            raise ow.DeclarationError(f"the land is {size_m} m, less than size_m={game.size_m}")

    def warm_up(self) -> None:
        """Compile the questions."""
        open_ground().ray((0, 0, 1), (1, 1, open_ground().height(1, 1)))
