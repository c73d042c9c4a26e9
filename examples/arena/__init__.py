"""An arena shooter with predicted movement and lag-compensated shots."""
