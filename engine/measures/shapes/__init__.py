"""Shapes inside one concept: the order of its words, and the numbers attached to them."""

LEVEL = 0.025
"""A concept's order and its values are each tested at half of 5%."""
