"""The public names of each kit. A game that uses no kit imports none."""
