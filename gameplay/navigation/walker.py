"""The node by which an entity walks along paths."""

from gameplay.engine import api as ow


class Walker(ow.Node):
    """Makes an entity carry out its tasks' moves along paths. `radius_m` is its room in a crowd."""

    radius_m = ow.Float(0, 4, step=0.05, default=0.3)
    is_on = ow.Bool(default=True)  # if not, it goes in straight lines and z is left alone
