import pytest

import planets_env as pe
from planets_agents.play import HumanGame


@pytest.fixture
def table_at(monkeypatch):
    """Makes tables whose game begins at a position."""

    def make(name, position, agents=("human", "random"), seed=0, **rules):
        game = pe.Game.from_position(name, position, seed, players=len(agents), **rules)
        with monkeypatch.context() as patch:
            patch.setattr("planets_agents.play.human_game.Game", lambda *dealt: game)
            return HumanGame(name, agents, seed, rules)

    return make
