"""Put questions to the village through a language model of your own, and score its replies.

python examples/talk_trial.py http://127.0.0.1:11434/v1 --model smollm2:135m

With no address it prints the composed lines. An API key is read from TALK_API_KEY.
"""

import argparse
from collections import Counter

import overworld as ow
from overworld.games.village import game
from overworld.kits.minds import Minds
from overworld.kits.talk import LanguageModel, TalkLine, TalkSay, TalkTo

QUESTIONS = ("Who are you?", "How are you?", "Any news?", "Where is the tavern?", "Any secrets?")


def interview(sim, player, mind):
    avatar, there = player.session.avatar.transform, mind.entity.transform
    avatar.x, avatar.y = there.x + 1, there.y
    sim.run(seconds=1)
    print(f"\n{mind.name}, {mind.character}")
    for command in TalkTo(resident=mind.entity), *(TalkSay(text=it) for it in QUESTIONS):
        before = len(LanguageModel.attempts(sim.world))
        reply = player.command(command)
        sim.run(seconds=1)
        try:
            reply.result()
        except ow.CommandError as refusal:
            print(f"  ({refusal})")
            return
        if isinstance(command, TalkSay):
            print(f"  > {command.text}")
        for it in LanguageModel.attempts(sim.world)[before:]:
            scores = f"grade {it.grade:.1f}, relevance {it.relevance:.2f}, drift {it.drift:.2f}"
            print(f"    [{it.fault or 'passed'}; {scores}] {it.text if it.fault else ''}")
        for event in player.take_events():
            if isinstance(event, TalkLine):
                print(f"  {event.text}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("url", nargs="?", default="", help="the endpoint, up to /v1")
    parser.add_argument("--model", default="default")
    parser.add_argument("--residents", type=int, default=4, choices=range(1, 21), metavar="1..20")
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args()
    tunables = {"talk_url": given.url, "talk_model": given.model, "talk_timeout_s": 120}
    sim = ow.Simulation(game, seed=given.seed, tunables=tunables | {"event": "crime"})
    sim.run(seconds=240)  # so that there is news
    player = sim.join("Ann")
    for mind in list(Minds.of(sim.world))[: given.residents]:
        interview(sim, player, mind)
    outcomes = Counter(it.fault or "passed" for it in LanguageModel.attempts(sim.world))
    print(f"\n{outcomes.total()} tries: {dict(outcomes.most_common())}")


if __name__ == "__main__":
    main()
