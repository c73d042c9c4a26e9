import re

import overworld as ow
from overworld.trials.report import html_report
from overworld.trials.trial import Trial


def test_a_report_plots_each_number_and_keeps_text_as_text():
    game = ow.Game("ledger")

    @game.metric
    def balance(world):
        return {"<debt>": -world.tick, "note": "<script>"}

    @game.metric
    def late(world):
        return 1 / (world.tick > 10)

    timeline = {}
    outcome = Trial(game, seed=0, faults="none", behaviours=[], tunables={}).run(1, timeline)
    page = html_report(outcome, timeline, "simulate")
    plots = dict(re.findall(r'aria-label="(.*?)".*?points="(.*?)"', page))
    heights = [float(point.split(",")[1]) for point in plots["balance: &lt;debt&gt;"].split()]
    assert heights == sorted(set(heights))
    assert (len(heights), len(plots["late"].split()), len(plots)) == (20, 10, 2)
    assert 0 < heights[0] < heights[-1] < 200
    assert "<script>" not in page
    assert outcome.violations == []
