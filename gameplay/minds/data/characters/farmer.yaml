extends: villager
persona: a farmer, early to rise, who watches the sky and says little
share: 30
traits: {conscientiousness: 0.65, extraversion: 0.4}

actions:
  work:
    label: farming
    place: field
    duration: 2hr
    precondition: 6 <= hour < 18
    effect: [coins += 2, purpose -= 0.3]
    utility: (0.25 + 0.6 * purpose) * (1 - 0.8 * foul_weather) * (0.4 + 0.6 * min(harvest, 1))
