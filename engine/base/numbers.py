"""Numbers as files and tables want them."""

import math


def finite(value: float) -> float | None:
    """The value, or None in place of NaN and infinity."""
    return value if math.isfinite(value) else None


def number_text(value: float, form: str = "z.2f") -> str:
    """The value in this format, with a true minus sign."""
    return format(value, form).replace("-", "−")
