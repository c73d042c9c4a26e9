import math
import random

import pytest
from hamlet import IDLER, Hamlet, written

from gameplay.minds.memory.episodes import Episodes, Memory


@pytest.fixture
def hamlet(tmp_path):
    return Hamlet(written(tmp_path, idler=IDLER), memories=128)


def skip(hamlet, days):
    hamlet.sim.tune({"sky_speed": 6 * 3600})
    hamlet.sim.run(seconds=4 * days)


def test_working_memory_holds_seven_and_short_term_memory_five_minutes(hamlet):
    mind = hamlet.mind
    for n in range(10):
        mind.remember("count", str(n), feeling=0)
    assert [each.text for each in mind.working_memory] == list("3456789")
    assert len(hamlet.minutes(4).mind.short_term_memory) == 10
    assert hamlet.minutes(2).mind.short_term_memory == []
    assert len(mind.working_memory) == 7
    assert mind.recall() == []  # none of it was felt


def test_repeats_merge_and_grow_stronger(hamlet):
    for text in ("first", "second"):
        hamlet.mind.remember("dog", text, feeling=0.4)
    hamlet.mind.remember("dog", "it bit", feeling=-0.5)
    found = [(it.text, it.times, it.strength) for it in hamlet.mind.recall(topic="Dog")]
    assert found == [("second", 2, 0.8), ("it bit", 1, 0.5)]


def test_memories_fade_exponentially_and_the_dull_go_first(hamlet):
    hamlet.mind.remember("wedding", "joy", feeling=1)
    hamlet.mind.remember("lunch", "nice", feeling=0.2)
    skip(hamlet, 8)
    assert hamlet.mind.recall()[0].strength == pytest.approx(0.5)
    skip(hamlet, 8)
    assert [(it.topic, round(it.strength, 6)) for it in hamlet.mind.recall()] == [("wedding", 0.25)]
    assert len(hamlet.society._memories[0].episodes) == 1


def test_a_full_mind_loses_the_dullest(hamlet):
    for n in range(400):
        hamlet.mind.remember(f"thing {n}", "", feeling=-0.9 if n % 8 == 0 else 0.25)
    kept = hamlet.mind.recall(limit=1000)
    assert 100 < len(kept) <= 128
    assert sum(each.feeling < 0 for each in kept) == 50


def test_cold_memories_are_compressed_and_still_recalled(hamlet):
    texts = [f"On day {n} the miller's cart lost a wheel on the long hill. " * 3 for n in range(96)]
    for n, text in enumerate(texts):
        hamlet.mind.remember(f"day {n}", text, feeling=0.9)
    skip(hamlet, 1)
    words = hamlet.society._memories[0].episodes.words
    assert not words.warm
    assert 0 < words.cold_bytes < len("".join(texts)) / 5
    assert [hamlet.mind.recall(topic=f"day {n}")[0].text for n in range(96)] == texts


def test_recall_finds_what_a_search_of_everything_would():
    rng, episodes, everything = random.Random(3), Episodes(10_000), {}
    for turn in range(1500):
        now_s = turn * 1800.0
        key = rng.randrange(12), rng.choice("abcde"), rng.choice("vwxyz")
        feeling = 0.2 + key[0] / 20 + ord(key[2]) / 1000
        episodes.add(Memory(key[2], f"text {turn}", key[0], "", key[1], feeling, now_s))
        fading = math.log(2) / 86_400 / (1 + 7 * feeling)
        was, _, then_s, _ = everything.get(key, (0, 0, 0, ""))
        retention = min(feeling + was * math.exp(-fading * (now_s - then_s)), 3)
        everything[key] = retention, fading, now_s, f"text {turn}"
        if turn % 25 == 0:
            episodes.tidy(now_s)
            left = {k: r * math.exp(-f * (now_s - t)) for k, (r, f, t, _) in everything.items()}
            everything = {k: it for k, it in everything.items() if left[k] >= 0.02}
            asked = [part if rng.random() < 0.5 else None for part in key]
            fits = [
                k for k in everything if all(a in (None, b) for a, b in zip(asked, k, strict=True))
            ]
            expected = [everything[k][3] for k in sorted(fits, key=left.get, reverse=True)[:4]]
            assert [each.text for each in episodes.recall(now_s, *asked, 4)] == expected


def test_a_cached_recall_never_hides_a_new_memory(hamlet):
    assert hamlet.mind.recall(place="the hut") == []
    hamlet.mind.remember("leak", "the roof leaks", feeling=-0.3)
    assert len(hamlet.mind.recall(place="the hut")) == 1


def test_common_knowledge_is_one_graph(hamlet):
    knowledge, name = hamlet.society.knowledge, hamlet.mind.name
    assert (name, "lives in", "the hut") in knowledge.about("The Hut")
    knowledge.add(name, "owns", "a goat")
    assert knowledge.about("a goat") == [(name, "owns", "a goat")]
    knowledge.remove(name, "owns", "a goat")
    assert knowledge.about("a goat") == []
