"""Games, worlds and the tick. The engine knows no kit."""
