"""The first stage: what is there to notice."""
