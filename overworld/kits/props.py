"""Baked props: nearly free dummies, and real entities while a player is near."""

from gameplay.props.entities import Prop
from gameplay.props.kinds import PropKind
from gameplay.props.kit import Props
from gameplay.props.scenery import Scenery

__all__ = ["Prop", "PropKind", "Props", "Scenery"]
