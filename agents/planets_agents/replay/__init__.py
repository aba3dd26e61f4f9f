"""A recorded game as a story in words, a GIF, a page or a window."""

from planets_agents.replay.animation import show_in_window, write_gif
from planets_agents.replay.chances import with_win_chances
from planets_agents.replay.page import write_page
from planets_agents.replay.playing import play_game
from planets_agents.replay.preferences import with_preferences
from planets_agents.replay.story import tell_story

__all__ = [
    "play_game",
    "show_in_window",
    "tell_story",
    "with_preferences",
    "with_win_chances",
    "write_gif",
    "write_page",
]
