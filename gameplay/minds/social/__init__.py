"""Relationships, meetings, and measures of a whole society."""
