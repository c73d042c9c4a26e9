"""Migration, on a client that has loaded the game: running what it holds, and sending that up."""
