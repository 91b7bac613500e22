"""Shapes inside one concept: the order of its words, and the numbers attached to them."""

from ..verdicts.table import LEVEL

SHAPE_LEVEL = LEVEL / 2
"""A concept's order and its values are each tested at half of the usual level."""
