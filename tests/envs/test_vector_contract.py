"""`vector_env` side by side with Gymnasium's own `SyncVectorEnv`."""

from functools import partial

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode, SyncVectorEnv
from gymnasium.wrappers import vector

import planets_env as pe
from planets_env.kit import episode_seeds

GAME = "space_pirates"
SETTINGS = {"max_rounds": 4, "on_illegal": "forfeit", "render_mode": "ansi"}
SIZE = 3


class Slot(gymnasium.Wrapper):
    """A single env that deals and seats as one slot of a vector env does."""

    def __init__(self, slot, monkeypatch):
        super().__init__(pe.gym_env(GAME, "random", **SETTINGS))
        self.slot, self.monkeypatch = slot, monkeypatch

    def reset(self, *, seed=None, options=None):
        slots, seating = np.array([self.slot]), pe.envs.single_seat.draw_seating
        with self.monkeypatch.context() as patch:
            patch.setattr(
                "planets_env.envs.episodes.episode_seed",
                lambda seed, _, episode: episode_seeds(seed, slots, episode)[0],
            )
            patch.setattr(
                "planets_env.envs.single_seat.draw_seating",
                lambda seed, _, *rest: seating(seed, slots, *rest),
            )
            return self.env.reset(seed=None if seed is None else seed - self.slot)


@pytest.mark.filterwarnings("ignore:A masked action")
@pytest.mark.parametrize("mode", AutoresetMode)
def test_it_answers_as_the_stock_vector_env_does(mode, monkeypatch):
    slots = [partial(Slot, slot, monkeypatch) for slot in range(SIZE)]
    stock = SyncVectorEnv(slots, autoreset_mode=mode)
    ours = pe.vector_env(GAME, SIZE, "random", autoreset_mode=mode, **SETTINGS)
    assert ours.metadata == stock.metadata
    assert (ours.observation_space, ours.action_space) == (
        stock.observation_space,
        stock.action_space,
    )
    assert data_equivalence(ours.reset(seed=5), stock.reset(seed=5), exact=True)
    rng, endings = np.random.default_rng(0), np.zeros(2, int)
    for step in range(60):
        for name in ("action_masks", "render", "seat", "action_space", "action_names"):
            assert all(map(np.array_equal, ours.call(name), stock.call(name))), name
        masks = ours.action_masks()
        actions = (rng.random(masks.shape) * masks).argmax(axis=1)
        if step % 17 == 0:
            actions[1] = masks[1].argmin()
        got, expected = list(ours.step(actions)), list(stock.step(actions))
        got[1] = got[1].astype(float)
        assert data_equivalence(got, expected, exact=True)
        endings += got[2].sum(), got[3].sum()
        again = (got[2] | got[3]) & (mode is AutoresetMode.DISABLED)
        again[2] |= step % 13 == 0
        if again.any():
            results = [each.reset(options={"reset_mask": again}) for each in (ours, stock)]
            assert data_equivalence(*results, exact=True)
    assert endings.all()


def test_gymnasiums_wrappers_take_it_with_next_step():
    envs = gymnasium.make_vec(
        f"planets_env:planets/{GAME}-v0", 2, autoreset_mode="NextStep", max_rounds=2
    )
    wrapped = vector.RecordEpisodeStatistics(vector.NormalizeObservation(envs))
    wrapped.reset(seed=0)
    for _ in range(20):
        wrapped.step(envs.action_masks().argmax(axis=1))
    assert wrapped.episode_count > 0
    assert pe.vector_env(GAME, 1).metadata["autoreset_mode"] is AutoresetMode.SAME_STEP


def test_what_it_cannot_do_is_refused():
    with pytest.raises(pe.InvalidInput, match="NextStep"):
        pe.vector_env(GAME, 2, autoreset_mode="later")
    envs = pe.vector_env(GAME, 2, autoreset_mode=AutoresetMode.DISABLED, max_rounds=1)
    envs.reset(seed=0)
    with pytest.raises(pe.InvalidInput, match="2 booleans"):
        envs.reset(options={"reset_mask": [1]})
    with pytest.raises(pe.InvalidInput, match="give none with a reset_mask"):
        envs.reset(seed=1, options={"reset_mask": np.array([True, False])})
    with pytest.raises(pe.InvalidInput, match=r"call reset\(\) on the vector env"):
        envs.call("reset")
    with pytest.raises(pe.GameOver, match="reset_mask"):
        for _ in range(20):
            envs.step(envs.action_masks().argmax(axis=1))
