"""The names that a file of phrases can use."""

# For each value of a mind: the tag for a low one, and for a high one.
POLES = {
    "openness": ("wary", "curious"),
    "conscientiousness": ("careless", "careful"),
    "extraversion": ("quiet", "chatty"),
    "agreeableness": ("gruff", "kind"),
    "neuroticism": ("calm", "anxious"),
    "aid": ("aloof", "helpful"),
    "formality": ("casual", "formal"),
    "pace": ("slow", "brisk"),
}
TAGS = frozenset(
    (
        *(tag for pair in POLES.values() for tag in pair),
        *("glad", "low", "stranger", "friend", "close", "cold", "again"),
        *("morning", "afternoon", "evening", "night"),
        *("rain", "snow", "fog", "windy", "chilly", "hot", "fine", "walking"),
        *("hearsay", "bad", "wronged", "here", "near", "likes", "dislikes", "acquainted"),
    )
)
TAG_PREFIXES = ("is_", "needs_")  # before a character and a need, which differ from game to game
SLOTS = frozenset(
    (
        *("you", "name", "first", "persona", "character", "home", "district", "place", "doing"),
        *(
            "time",
            "weather",
            "season",
            "last_meeting",
            "last_when",
            "deed",
            "secret",
            "best_friend",
        ),
        *("news", "news_when", "subject", "way", "paces", "fact", "trade", "address"),
        *("somebody", "somewhere", "topics"),
    )
)
NEEDED_TOPICS = ("place", "person", "thing", "who", "unknown")
NEEDED_RULES = ("opening", "meeting", "tired", "idle", "frightened")
