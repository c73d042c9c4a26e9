extends: villager
persona: the keeper of the tavern, who hears everything and likes a clean, bright room
share: 0
at_least: 1
traits: {conscientiousness: 0.8, extraversion: 0.75, agreeableness: 0.7}
spread: 0.08
secrets: [I water the ale on market days.]
without: [drink]

needs:
  cleanliness: {tier: esteem, rate: 0.3/hr, decay: 0.1/hr, scale: here_glass_dirty / 6}

senses:
  gloom: {when: lux < 30 and indoors, lasts: 10min}
  glare: {when: lux > 250 and indoors, lasts: 10min}

actions:
  work:
    label: tending the bar
    place: tavern
    duration: 1hr
    precondition: 9 <= hour < 23
    effect: [coins += 1, purpose -= 0.1, company -= 0.1]
    utility: 0.6 + 0.2 * purpose
  wipe_glasses:
    label: wiping glasses
    place: tavern
    duration: 10min
    precondition: glass_dirty > 3
    effect: [glass_dirty -= 3, cleanliness -= 0.3]
    utility: 0.7 * cleanliness
  turn_lights_up:
    label: turning the lights up
    place: tavern
    spot: switch
    duration: 2min
    precondition: gloom and lamps < 1 and travel_hr < 0.05
    effect: lamps = 1
    utility: 1.2
    tier: safety
  turn_lights_down:
    label: turning the lights down
    place: tavern
    spot: switch
    duration: 2min
    precondition: glare and lamps > 0 and travel_hr < 0.05
    effect: lamps = 0
    utility: 1.2 * conscientiousness
    tier: esteem

timetable: {7: potter, 9: work, 19: work, 21: work, 17: work}
