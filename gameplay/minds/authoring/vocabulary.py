"""The names that formulas can read without a file declaring them."""

TRAITS = ("openness", "conscientiousness", "extraversion", "agreeableness", "neuroticism")
CUSTOMS = ("aid", "formality", "pace")
INNER = ("metabolism", "mood", "alarm", "threat", "alone_hr")
SURROUNDINGS = ("lux", "noise", "indoors", "crowd")
WEATHER = ("hour", "daylight", "rain", "snow", "wind_m_s", "temperature_c")
BUILT_IN = (*TRAITS, *CUSTOMS, *INNER, *SURROUNDINGS, *WEATHER)
WRITABLE = ("mood", "alarm")

# Of what an action is aimed at
OF_EITHER = ("travel_hr", "since_hr")
OF_A_PLACE = ("danger", "crowd_there")
OF_A_PERSON = ("liking", "trust", "hope", "debt", "credit")
THEIR, HERE = "their_", "here_"

# Every place has these stocks.
LAMPS, HAZARD = "lamps", "hazard"
HOME = "home"
PLAYER, NEIGHBOUR = "player", "neighbour"  # whom an action can be with, besides a character

# The rows of `Columns.values`, which begins with BUILT_IN
OPENNESS, CONSCIENTIOUSNESS, EXTRAVERSION, AGREEABLENESS, NEUROTICISM = range(len(TRAITS))
METABOLISM, MOOD, ALARM, THREAT, ALONE_HR = map(BUILT_IN.index, INNER)
LUX, NOISE, INDOORS, CROWD = map(BUILT_IN.index, SURROUNDINGS)
HOUR = BUILT_IN.index("hour")
CUSTOM_ROWS = slice(len(TRAITS), len(TRAITS) + len(CUSTOMS))
