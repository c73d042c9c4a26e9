extends: villager
persona: the sheriff, steady and hard to impress, who walks the streets all day
share: 0.4
at_least: 1
traits: {conscientiousness: 0.85, neuroticism: 0.15, agreeableness: 0.4}
spread: 0.08
secrets: [I am afraid of the dark.]
without: [work, report, hide]

actions:
  patrol:
    label: on patrol
    place: street
    duration: 30min
    precondition: not night
    effect: [coins += 0.3, purpose -= 0.05, safety -= 0.3]
    utility: 0.45 + 0.2 * purpose + 0.025 * min(since_hr, 8) + 0.6 * danger * min(since_hr, 1)

timetable: {7: patrol, 13: patrol}
