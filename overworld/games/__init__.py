"""The built-in games. They use only public names, as a user's game would."""
