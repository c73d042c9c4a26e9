"""From YAML to a checked cast, whose formulas are compiled."""
