"""What one mind remembers, and what all know."""
