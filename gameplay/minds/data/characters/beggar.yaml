extends: villager
persona: a beggar with no trade and a long memory for kindness
share: 2
at_least: 1
traits: {conscientiousness: 0.3, extraversion: 0.6, neuroticism: 0.6}
secrets: [I was a magistrate once.]
belongings: {coins: 0, bread: 1}
without: [work, drink, share_food]

actions:
  beg:
    label: begging
    person: player
    duration: 15min
    precondition: hope > 0.2 and liking > -0.4 and since_hr > 2 and not night
    effect: purpose -= 0.1
    utility: hope * (1 + hunger)
    tier: physiological
    asks: true
  busk:
    label: busking
    place: square
    duration: 90min
    precondition: not night
    effect: [coins += 1, purpose -= 0.3]
    utility: (0.15 + 0.4 * purpose) * (1 - foul_weather)

timetable: {7: busk, 13: busk, 19: chat}
