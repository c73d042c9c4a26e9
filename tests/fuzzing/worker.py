"""The process that runs cases. It notes a line of JSON for each fault and each finished target."""

import gc
import importlib
import inspect
import json
import logging
import os
import resource
import sys
import time
import traceback
import warnings
from pathlib import Path
from random import Random

import msgpack
import psutil
from fuzzing.bounds import check_bounds
from fuzzing.mutating import mutate
from fuzzing.slate import MOST_CASE_BYTES, Slate
from fuzzing.target import kept_cases, load
from numba.core import event

MOST_ALLOCATED_BYTES = 128 << 20
_REVIEW_EVERY = 256  # cases
_ROOT = str(Path(__file__).parents[2])


class Restraints(event.Listener):
    """The limits on a case's time and memory, which do not apply while a kernel compiles."""

    def __init__(self, slate):
        self._slate, self._process, self._were_on = slate, psutil.Process(), []
        event.register("numba:compiler_lock", self)

    def set(self, *, on):
        # On address space, so that an allocation counts even if its pages are never touched.
        hard = resource.getrlimit(resource.RLIMIT_AS)[1]
        most = self._process.memory_info().vms + MOST_ALLOCATED_BYTES if on else hard
        resource.setrlimit(resource.RLIMIT_AS, (most, hard))
        self._slate.is_timed = on

    def on_start(self, _):
        self._were_on.append(self._slate.is_timed)
        if self._were_on[-1]:
            self.set(on=False)

    def on_end(self, _):
        if self._were_on.pop():
            self.set(on=True)


class Campaign:
    def __init__(self, name, plan, slate, restraints):
        self._name, self._plan, self._slate, self._restraints = name, plan, slate, restraints
        self._random = Random(f"{plan['seed']} {name}")
        self._begun = self._taken = 0
        self._smallest = {}  # by where it failed, the size of a case
        self._say(starting=name)
        slate.begin(0, 0, b"")
        restraints.set(on=False)
        self.target = load(name)()
        for seed in self.target.seeds:
            assert self.target.run(seed), f"a seed of {name} is refused"
        self.corpus = [*self.target.seeds, *kept_cases(name)]
        gc.freeze()
        self._started_s = _cpu_s()
        self.is_over = False

    def _say(self, **news):
        """In a file of its own, since Atheris prints too."""
        with Path(self._plan["folder"], "news").open("a") as file:
            print(json.dumps(news), file=file)

    def changed(self, case):
        packed = msgpack.packb(mutate(case, self._random, self.target.change_part))
        return packed if len(packed) <= MOST_CASE_BYTES else msgpack.packb(case)

    def run_plainly(self):
        """The kept cases, and then seeds with a few changes each. It repeats exactly."""
        for case in self.corpus:
            self.run(msgpack.packb(case))
        while not self.is_over:
            case = self._random.choice(self.target.seeds)
            for _ in range(self._random.choice([1, 1, 2, 4])):
                case = msgpack.unpackb(packed := self.changed(case))
            self.run(packed)

    def run_guided(self, folder):
        """libFuzzer builds on each case that takes a new branch. It never returns."""
        import atheris

        for module in map(importlib.import_module, self.target.watched):
            for function in _functions_in(module, module.__name__):
                atheris.instrument_func(function)
        for number, case in enumerate(self.corpus):
            (folder / str(number)).write_bytes(msgpack.packb(case))

        def run(packed):
            if packed:  # libFuzzer starts with an empty one
                self.run(packed)
            if self.is_over:
                self.finish()
                os._exit(0)

        def change(packed, _most_bytes, _seed):
            is_fresh = packed[:1] < b"\x91" or self._random.random() < 0.3
            seeds = self.target.seeds
            return self.changed(self._random.choice(seeds) if is_fresh else msgpack.unpackb(packed))

        flags = f"-seed={self._plan['seed']} -max_len={MOST_CASE_BYTES} -mutate_depth=2 -reload=0"
        flags += f" -verbosity=0 -rss_limit_mb=0 -artifact_prefix={folder}/"
        atheris.Setup([self._name, str(folder), *flags.split()], run, custom_mutator=change)
        atheris.Fuzz()

    def run(self, packed):
        if self._begun % _REVIEW_EVERY == 0:
            self._restraints.set(on=True)
            self.is_over = _cpu_s() - self._started_s > self._plan["seconds"]
        self._begun += 1
        self._slate.begin(self._begun, self._taken, packed)
        try:
            self._taken += self.target.run(msgpack.unpackb(packed))
        except Exception as error:
            self._restraints.set(on=False)
            self._note(error, packed)
            self.target.close()
            self.target = type(self.target)()
            self._restraints.set(on=True)
        self.is_over |= self._begun >= self._plan["cases"][self._name] + len(self.corpus)

    def _note(self, error, packed):
        kind = "large allocation" if isinstance(error, MemoryError) else "crash"
        ours = [f for f in traceback.extract_tb(error.__traceback__) if _ROOT in f.filename][-1]
        where = getattr(error, "where", f"{type(error).__name__} in {ours.name}:{ours.lineno}")
        if len(packed) < self._smallest.get(where, MOST_CASE_BYTES + 1):
            self._smallest[where] = len(packed)
            details = "".join(traceback.format_exception(error, limit=-5, chain=False))[-2000:]
            self._say(fault=kind, where=where, details=details, case=packed.hex())

    def finish(self):
        self._restraints.set(on=False)
        self._say(cases=self._begun, taken=self._taken, cpu_s=_cpu_s() - self._started_s)
        self.target.close()


def _cpu_s():
    children = psutil.Process().children()
    return time.process_time() + sum(sum(child.cpu_times()[:2]) for child in children)


def _functions_in(holder, module_name):
    for value in list(vars(holder).values()):
        value = getattr(value, "__func__", value)
        if getattr(value, "__module__", None) != module_name:
            continue
        if inspect.isfunction(value):
            yield value
        elif inspect.isclass(value) and inspect.ismodule(holder):
            yield from _functions_in(value, module_name)


def main(plan):
    folder = Path(plan["folder"])
    logging.disable()
    warnings.simplefilter("ignore")
    check_bounds(everywhere=plan["checks_all"])
    restraints = Restraints(slate := Slate(folder / "slate"))
    for name in plan["cases"]:
        campaign = Campaign(name, plan, slate, restraints)
        if plan["is_guided"] and campaign.target.watched:
            (folder / name).mkdir()
            campaign.run_guided(folder / name)
        campaign.run_plainly()
        campaign.finish()


if __name__ == "__main__":
    main(json.loads(sys.argv[1]))
