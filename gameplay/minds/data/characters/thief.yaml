extends: villager
persona: a charmer who would rather not work, and who is always near when something goes missing
share: 2
traits: {conscientiousness: 0.2, agreeableness: 0.25, openness: 0.7}
secrets: [Half the missing loaves are my doing.]

actions:
  steal:
    label: loitering
    place: market
    duration: 10min
    precondition: loaves >= 1 and bread < 1
    effect: [loaves -= 1, bread += 1, safety += 0.3]
    utility: 1.4 * hunger * (1 - agreeableness) - 0.05 * crowd_there
    tier: physiological
    disturbs: theft
    weighty: true
