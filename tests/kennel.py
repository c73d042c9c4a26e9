"""A small game with tasks."""

import overworld as ow


class Diary(list):
    """What the hooks of one world's tasks did."""


class Dog(ow.Entity, visibility=ow.Visibility(always=True)):
    transform = ow.Transform()
    tasks = ow.Tasks()


class Ball(ow.Entity):
    transform = ow.Transform()


class Whistle(ow.Event):
    pass


class Pat(ow.Message):
    pass


class Dig(ow.Task, priority=10, portable=True):
    holes = ow.Int(0, 1000)
    most = ow.Int(0, 1000, default=1000)
    mood = ow.Enum("calm", "keen")
    toy = ow.Ref()
    dust = 0

    def update_authority(self, dog, world):
        if self.holes == self.most:
            return self.finish(self.holes)
        self.holes += 1
        return ow.Sleep(seconds=0.5)

    def update_clone(self, dog, world):
        self.dust += 1

    def on_start(self, dog, world):
        world.resource(Diary).append("start")

    def on_suspend(self, dog, world):
        world.resource(Diary).append("suspend")

    def on_resume(self, dog, world):
        world.resource(Diary).append("resume")

    def on_end(self, dog, world):
        world.resource(Diary).append(self.status)


class Nap(Dig, resumes=False):
    pass


class Plot(Dig, hidden=True):
    pass


class Listen(ow.Task):
    def update_authority(self, dog, world):
        world.resource(Diary).append(self.woken_by)
        return ow.Sleep(seconds=10, event=(Whistle, Pat))


class Trip(ow.Task):
    def update_authority(self, dog, world):
        raise RuntimeError("tripped")


def kennel(*tasks, seed=0):
    """A simulation, and a dog in it."""
    tasks = [Dig, Nap, Plot, Listen, Trip, *tasks]
    game = ow.Game("kennel", entities=[Dog, Ball], events=[Whistle], tasks=tasks)
    sim = ow.Simulation(game, seed=seed)
    return sim, sim.world.spawn(Dog, at=(500, 500))
