persona: an ordinary villager, who works with their hands and likes to know what goes on
share: 60
secrets:
  - I have never learned to read.
  - I keep a jar of coins under the third step.
  - I once let the sheep out, and blamed the wind.
  - I mean to leave for the coast one day.
  - I write poems, and burn them.

belongings: {coins: 6, bread: 2}

needs:
  hunger:
    tier: physiological
    rate: 0.055/hr
    scale: metabolism * (1.5 if here_loaves >= 1 else 1)
    start: 0.35
  rest: {tier: physiological, rate: 0.04/hr}
  warmth:
    tier: physiological
    rate: 0.6/hr
    decay: 0.4/hr
    scale: (1 - indoors) * (rain + 2 * snow + max(8 - temperature_c, 0) / 20)
    start: 0
  safety: {tier: safety, rate: 8/hr, decay: 1/hr, scale: threat * (0.4 + neuroticism), start: 0}
  company:
    tier: belonging
    rate: 0.05/hr
    scale: (0.4 + 1.2 * extraversion) * (1 + min(alone_hr, 6) / 6)
    start: 0.35
  purpose: {tier: esteem, rate: 0.04/hr, scale: 0.5 + conscientiousness, start: 0.45}
  curiosity: {tier: fulfilment, rate: 0.04/hr, decay: 0.02/hr, scale: 2 * openness}

senses:
  night: {when: hour >= 22 or hour < 6}
  foul_weather: {when: rain > 0.5 or snow > 0.3 or wind_m_s > 15, lasts: 5min}

actions:
  sleep:
    label: asleep
    place: home
    duration: 2hr
    precondition: night or rest > 0.75
    effect: rest -= 0.28
    utility: 0.6 * rest + 0.75 * night
    asleep: true
  eat:
    label: eating
    duration: 20min
    precondition: bread >= 1 and hunger > 0.4
    effect: [bread -= 1, hunger -= 0.6]
    utility: 1.8 * hunger * hunger
  buy_bread:
    label: buying bread
    place: market
    duration: 10min
    precondition: coins >= 2 and loaves >= 2
    effect: [coins -= 2, loaves -= 2, bread += 2]
    utility: 0.7 * conscientiousness * (1 - foul_weather) if bread < 1 else -0.3
    tier: physiological
  forage:
    label: foraging
    place: woods
    duration: 2hr
    precondition: not night
    effect: bread += 1
    utility: -0.3 * foul_weather - 0.1
    tier: physiological
  warm_up:
    label: warming up
    place: home
    duration: 1hr
    precondition: warmth > 0.2
    effect: warmth -= 0.7
    utility: 1.4 * warmth
  hide:
    label: hiding
    place: home
    duration: 30min
    precondition: safety > 0.2
    effect: safety -= 0.7
    utility: 1.8 * safety
  report:
    label: reporting a crime
    person: sheriff
    duration: 5min
    precondition: alarm > 0.2
    effect: alarm = 0
    utility: 0.4 + alarm * conscientiousness
    tier: safety
    tells: true
  work:
    label: working
    place: workshop
    duration: 2hr
    precondition: 7 <= hour < 18
    effect: [coins += 2, purpose -= 0.3]
    utility: (0.25 + 0.6 * purpose) * (1 - 0.4 * snow)
  chat:
    label: chatting
    place: square
    duration: 45min
    precondition: not night
    effect: company -= 0.25
    utility: (0.15 + 0.7 * company - 0.3 * danger) * (1 - foul_weather)
  drink:
    label: having a drink
    place: tavern
    duration: 1hr
    precondition: coins >= 2 and 16 <= hour < 23
    effect: [coins -= 2, company -= 0.35, glass_dirty += 1]
    utility: 0.2 + 0.7 * company - 0.3 * snow
  call_on:
    label: paying a call
    person: neighbour
    duration: 30min
    precondition: liking > 0.3 and since_hr > 6 and not night
    effect: [company -= 0.2, their_company -= 0.1]
    utility: 0.5 * company * (0.5 + formality) * (1 - foul_weather)
    deed: visit
    tells: true
  share_food:
    label: sharing food
    person: neighbour
    duration: 5min
    precondition: bread >= 1 and their_bread < 1 and their_hunger > 0.7
    effect: [bread -= 1, their_bread += 1]
    utility: 1.2 * aid * (0.5 + agreeableness) * their_hunger + 0.2 * liking - 0.4 * hunger
    tier: belonging
    deed: help
  borrow:
    label: borrowing
    person: neighbour
    duration: 5min
    precondition: credit and debt < 4 and coins < 2 and their_coins >= 4
    effect: [their_coins -= 2, coins += 2, debt += 2]
    utility: 0.1
  repay:
    label: repaying a loan
    person: neighbour
    duration: 5min
    precondition: debt >= 2 and coins >= 4
    effect: [coins -= 2, their_coins += 2, debt -= 2]
    utility: 0.6 * conscientiousness
    deed: repay
  dance:
    label: dancing
    place: fairground
    duration: 1hr
    precondition: festival and hour >= 9
    effect: [company -= 0.3, curiosity -= 0.2, mood += 0.3]
    utility: 0.35 + 0.5 * extraversion
  stroll:
    label: strolling
    place: woods
    duration: 1hr
    precondition: not night
    effect: curiosity -= 0.4
    utility: (0.15 + 0.6 * curiosity) * daylight * (1 - foul_weather)
  potter:
    label: at home
    place: home
    duration: 1hr
    effect: curiosity -= 0.05
    utility: 0.15 + 0.2 * foul_weather

# For the stage `Timetable`
timetable: {6: eat, 7: work, 12: eat, 13: work, 17: chat, 18: eat, 19: drink, 21: potter, 22: sleep}
