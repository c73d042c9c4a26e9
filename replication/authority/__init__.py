"""Who owns an entity, who holds a clone, and who may write. It imports no other layer."""
