"""Every way of finding a concept's direction, one bench to score them, and what they do to a model."""
