"""One world's minds as columns, its places, and how both are first filled and saved."""
