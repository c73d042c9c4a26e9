"""What the inspector shows of a mind."""

from typing import Any

from gameplay.minds.memory.episodes import Memory
from gameplay.minds.messages import Step
from gameplay.minds.mind import Mind
from gameplay.minds.society import Society
from gameplay.sky.calendar import HOUR_S

_SHOWN = 8


def describe(society: Society, mind: Mind) -> dict[str, Any]:
    rules = society._cast.characters[society._columns.character[mind.number]].rules

    def said(step: Step) -> str:
        aim = society.name_of(step.person) if step.person else society._places.name(step.place)
        return f"{step.action}: {aim}" if aim else step.action

    def dated(memory: Memory) -> str:
        return f"{(society.now_s - memory.time_s) / HOUR_S:.1f} h ago, x{memory.times}"

    return {
        "who": f"{mind.name}, {mind.character} of {mind.district}",
        "mood": mind.mood,
        "needs": mind.needs,
        "scores": _scores(society, mind.number),
        "plan": [said(step) for step in mind.plan],
        "belongings": {name: mind[name] for name in rules.belongings},
        "senses": ", ".join(name for name in rules.senses if mind[name]) or "none on",
        "memories": [f"{each.text} ({dated(each)})" for each in mind.recall(limit=_SHOWN)],
        "working memory": [each.text for each in reversed(mind.working_memory)],
        "relationships": {
            each.name: f"liking {each.liking:+.2f}, trust {each.trust:+.2f}"
            for each in mind.relationships()[:_SHOWN]
        },
        "traits": mind.traits,
        "customs": mind.customs,
    }


def _scores(society: Society, mind: int) -> dict[str, float]:
    """Each action's best, when it last chose."""
    scores, best = society._columns.scores[:, mind], dict[str, float]()
    for option in (-scores).argsort(kind="stable").tolist():
        if len(best) < _SHOWN and scores[option] > -float("inf"):
            best.setdefault(society._cast.options[option].action.name, scores.item(option))
    return best
