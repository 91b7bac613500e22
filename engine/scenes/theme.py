"""The colours that roles take on a light or a dark ground."""

from dataclasses import dataclass

import numpy as np

Rgba = tuple[float, float, float, float]


@dataclass(frozen=True)
class Theme:
    ground: str
    window: str
    ink: str
    muted: str
    grid: str
    accent: str
    good: str
    bad: str
    caution: str
    neutral: str

    def hex(self, colour: str) -> str:
        return colour if colour.startswith("#") else getattr(self, colour)

    def rgba(self, colour: str, opacity: float = 1) -> Rgba:
        red, green, blue = (value / 255 for value in bytes.fromhex(self.hex(colour)[1:]))
        return red, green, blue, opacity

    def text(self, colour: str) -> Rgba:
        """Pulled towards the ink, so that a pale concept's name is still readable."""
        red, green, blue, _ = 0.72 * np.array(self.rgba(colour)) + 0.28 * np.array(self.rgba("ink"))
        return float(red), float(green), float(blue), 1

    def diverging(self, values: np.ndarray) -> np.ndarray:
        """Values from −1 to 1 as RGBA bytes: orange through the ground to blue. NaN is grey."""
        stops = np.array([self.rgba(colour) for colour in ("bad", "ground", "accent")]) * 255
        ramp = np.stack([np.interp(np.linspace(-1, 1, 255), [-1, 0, 1], channel) for channel in stops.T], axis=1)
        table = np.vstack([ramp, np.array(self.rgba("grid")) * 255]).round().astype(np.uint8)
        return table[np.nan_to_num(values.clip(-1, 1) * 127 + 127.5, nan=255).astype(np.uint8)]


LIGHT = Theme(
    "#ffffff", "#f3f4f6", "#1f2430", "#6b7280", "#d9dce2", "#1f66b3", "#067a58", "#c2490a", "#946800", "#3f6fa6"
)
DARK = Theme(
    "#1a1d23", "#24282f", "#e6e8ec", "#98a0ae", "#3b414c", "#5aa2f0", "#3fcf9f", "#ff8f57", "#e8bd45", "#86b3e8"
)
