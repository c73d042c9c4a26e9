import re

import coin_learner


def test_the_trained_agent_clearly_beats_the_random_one_in_worlds_it_never_saw(capsys):
    coin_learner.main(["--episodes", "25", "--seed", "0"])
    random, trained = map(float, re.findall(r"([\d.]+) coins", capsys.readouterr().out))
    assert trained > 4 * random > 0
    assert trained > 8
