"""The colors. None stands alone: a seat's comes with its number, any other with a shape."""

PAPER = "#ffffff"
PANEL = "#f3f5f9"
RULE = "#d3d9e5"
INK = "#171c33"
MUTED = "#586079"
NIGHT = "#131936"
DUSK = "#27305c"
STARLIGHT = "#dfe5ff"
GOLD = "#ffd166"

# After Okabe and Ito's colors for the color-blind, lightened to carry a dark number.
SEAT_COLORS = ("#f5a623", "#62bdf2", "#e892c3", "#35c9a0", "#f3e95a", "#e4e6ee")
