"""What is decided for the whole land at once: coarse fields, and where each feature goes."""
