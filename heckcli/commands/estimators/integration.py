"""The options intmethod() and intpoints()."""

from typing import NamedTuple

from heckcli.language.options import Options, choose

MOST_CROSS_SECTION_POINTS = 128
MOST_PANEL_POINTS = 200
_METHODS = ("MVAghermite", "MCAghermite", "Aghermite", "GHermite")


class Integration(NamedTuple):
    points: int | None  # None for the rule that checks itself
    adaptive: bool


def read_integration(options: Options, is_panel: bool) -> Integration:
    """In a cross-section either option fixes the rule. A panel's adaptive rule is fixed only by intpoints()."""
    adaptive = choose(options.text("intmethod", "aghermite"), _METHODS, "intmethod()") != "ghermite"
    if "intpoints" not in options and (adaptive if is_panel else "intmethod" not in options):
        return Integration(None, True)
    usual, fewest, most = (10, 2 + adaptive, MOST_PANEL_POINTS) if is_panel else (25, 2, MOST_CROSS_SECTION_POINTS)
    return Integration(options.integer("intpoints", usual, fewest, most), adaptive)
