import base64
import json
import pickle
import subprocess
import sys
import zipfile

import numpy as np
import pytest
import torch
from corpus import midgame
from gymnasium.wrappers import DtypeObservation, RescaleObservation, TransformObservation
from safetensors.numpy import save_file
from sb3_contrib import MaskablePPO
from stable_baselines3.common.torch_layers import FlattenExtractor
from stable_baselines3.common.vec_env import VecNormalize
from torch import nn
from training_tools import NAMES, SAMPLES

import planets_env as pe
from planets_agents import match
from planets_agents.bots import GreedyBot
from planets_agents.policies import Policy, load_policy
from planets_agents.policies.files import FORMAT, read_tensors, write_tensors
from planets_training import ScorerPolicy, as_agent, vec_env
from planets_training.sb3.traces import could_come_from


def opinionated(name, kind="MlpPolicy", rules=None, **settings):
    """A model with large random weights, whose choices are far from uniform."""
    env = vec_env(name, 2, **(rules or {}))
    if kind is ScorerPolicy:
        settings["ruleset"] = env.ruleset
    model = MaskablePPO(kind, env, n_steps=32, policy_kwargs=settings, seed=0)
    for weights in model.policy.parameters():
        nn.init.normal_(weights, std=0.2)
    return model


def assert_chooses_alike(model, policy, batch):
    scaled, masks = batch.ruleset.observation.scaled(batch.observations), batch.masks.astype(bool)
    policy.bind(batch.ruleset)
    actions = batch.random_actions()
    with torch.no_grad():
        expected = model.policy.get_distribution(torch.tensor(scaled), masks)
    shares = policy.probabilities(batch.observations, batch.masks)[np.arange(len(batch)), actions]
    assert shares == pytest.approx(expected.log_prob(torch.tensor(actions)).exp().numpy(), abs=1e-4)
    best = policy.act_batch(batch.observations, batch.masks, np.zeros(len(batch), int))
    assert np.array_equal(best, model.predict(scaled, action_masks=masks, deterministic=True)[0])


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("kind", ["MlpPolicy", ScorerPolicy])
def test_a_saved_policy_chooses_as_the_torch_model_does(name, kind, tmp_path):
    model = opinionated(name, kind)
    as_agent(model).save(tmp_path / "policy.safetensors")
    assert_chooses_alike(model, load_policy(tmp_path, deterministic=True), midgame(name, players=3))


@pytest.mark.parametrize("activation", [nn.Tanh, nn.ReLU, nn.LeakyReLU, nn.ELU, nn.SiLU])
def test_a_zip_plays_with_its_own_activation(activation, tmp_path):
    layers = {"pi": [9] * 6, "vf": [4]}
    model = opinionated("space_pirates", activation_fn=activation, net_arch=layers)
    model.save(tmp_path / "model.zip")
    policy = load_policy(tmp_path / "model.zip", deterministic=True)
    assert_chooses_alike(model, policy, midgame("space_pirates"))


class Marker:
    """Unpickling it creates a file."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


def rewritten(source, target, **members):
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w") as new:
        for name in old.namelist():
            new.writestr(name, members.get(name) or old.read(name))
    return target


def test_a_zip_is_never_unpickled(tmp_path):
    model, marker = tmp_path / "model.zip", Marker(tmp_path / "unpickled")
    opinionated("space_pirates").save(model)
    with zipfile.ZipFile(model) as archive:
        data = json.loads(archive.read("data"))
    data["policy_class"][":serialized:"] = base64.b64encode(pickle.dumps(marker)).decode()
    marked = rewritten(model, tmp_path / "data.zip", data=json.dumps(data))
    assert match("space_pirates", [marked, "random"], games=2).games == 2

    torch.save({"weights": marker}, tmp_path / "policy.pth")
    weights = {"policy.pth": (tmp_path / "policy.pth").read_bytes()}
    with pytest.raises(pe.InvalidInput, match="more than weights"):
        load_policy(rewritten(model, tmp_path / "weights.zip", **weights))
    assert not marker.path.exists()


class Doubling(FlattenExtractor):
    def forward(self, observations):
        return 2 * observations


def trained(wrapper, *settings):
    env = wrapper(pe.gym_env("space_pirates", "random"), *settings)
    return MaskablePPO("MlpPolicy", env, n_steps=4, batch_size=4, n_epochs=1, seed=0).learn(4)


def normalized(**settings):
    env = VecNormalize(vec_env("space_pirates", 2), **settings)
    return MaskablePPO("MlpPolicy", env, n_steps=2, batch_size=4, n_epochs=1).learn(4)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: opinionated("space_pirates", activation_fn=nn.Softsign), "Softsign"),
        (lambda: opinionated("space_pirates", features_extractor_class=Doubling), "extractor"),
        (normalized, "VecNormalize"),
        (lambda: trained(RescaleObservation, np.float32(-1), np.float32(1)), "space"),
        (lambda: trained(DtypeObservation, np.int8), "space"),
        (lambda: trained(TransformObservation, np.sqrt, None), "not a game's own"),
        (lambda: trained(TransformObservation, lambda x: 1 - x, None), "not a game's own"),
        (lambda: trained(TransformObservation, lambda x: np.roll(x, 7), None), "not a game's own"),
        (lambda: trained(TransformObservation, np.zeros_like, None), "not a game's own"),
    ],
)
def test_a_zip_that_cannot_be_rebuilt_is_refused(make, cause, tmp_path):
    model = make()
    model.save(tmp_path / "model.zip")
    with pytest.raises(pe.InvalidInput, match=cause):
        load_policy(tmp_path / "model.zip")


def test_a_zip_without_observations_needs_its_owners_word(tmp_path):
    trained(TransformObservation, np.copy, None).save(file := tmp_path / "m.zip", ["_last_obs"])
    with pytest.raises(pe.InvalidInput, match=r"no observations.*unwrapped=true"):
        load_policy(file)
    assert match("space_pirates", [f"{file}:unwrapped=true", "random"], games=2).games == 2


@pytest.mark.parametrize("name", NAMES)
def test_a_games_own_observations_are_never_taken_for_a_wrappers(name):
    for rules in ({}, {"players": 4, "universe" if "mission" in name else "board": "random"}):
        games, bot = pe.Batch(name, 16, seed=1, **rules), GreedyBot()
        bot.bind(games.ruleset)
        for _ in range(60):
            seen = games.ruleset.observation.scaled(games.observations)
            assert could_come_from(seen, games.ruleset)
            assert rules or all(could_come_from(row[None], games.ruleset) for row in seen[:4])
            games.step(bot.act_views(games.views(), np.arange(16)))


def test_a_zip_whose_rewards_alone_were_normalized_plays(tmp_path):
    model = normalized(norm_obs=False)
    model.save(tmp_path / "model.zip")
    policy = load_policy(tmp_path / "model.zip", deterministic=True)
    assert_chooses_alike(model, policy, midgame("space_pirates"))


def test_files_are_known_by_their_content(tmp_path):
    model, zipped, plain = opinionated("space_pirates"), tmp_path / "lr0.001", tmp_path / "a.zip"
    model.save(zipped)
    as_agent(model).save(plain)
    for path in (zipped, plain):
        assert_chooses_alike(model, load_policy(path, deterministic=True), midgame("space_pirates"))
    zipped.write_bytes(zipped.read_bytes()[:-99])
    with pytest.raises(pe.InvalidInput, match="not a whole Stable-Baselines3 model"):
        load_policy(zipped)


@pytest.mark.parametrize("version", ["2.5.1", "2.9.1+cu128"])
def test_a_torch_with_an_unsafe_loader_reads_no_zip(version, tmp_path, monkeypatch):
    opinionated("space_pirates").save(tmp_path / "model.zip")
    monkeypatch.setattr(torch, "__version__", type(torch.__version__)(version))
    with pytest.raises(pe.InvalidInput, match=r"torch>=2\.10"):
        load_policy(tmp_path / "model.zip")


def test_a_file_that_uses_no_later_field_is_written_as_before(tmp_path):
    sample = SAMPLES / "mlp-v1.safetensors"
    load_policy(sample).save(tmp_path / "again")
    assert (tmp_path / "again").read_bytes() == sample.read_bytes()


def test_another_game_or_layout_is_refused(tmp_path):
    model = opinionated("space_pirates", rules={"observe_graph": True})
    with pytest.raises(pe.InvalidInput, match="for space_pirates-v0, not for space_pirates_adv"):
        as_agent(model).bind(pe.ruleset("space_pirates_advanced"))
    with pytest.raises(pe.InvalidInput, match="another observation layout"):
        as_agent(model).bind(pe.ruleset("space_pirates"))
    model.save(tmp_path / "model.zip")
    with pytest.raises(pe.InvalidInput, match="but mission_planets-v0 has"):
        load_policy(tmp_path / "model.zip").bind(pe.ruleset("mission_planets"))


@pytest.mark.parametrize("kind", ["MlpPolicy", ScorerPolicy])
def test_the_graph_in_the_observation_changes_no_choice(kind):
    policy, tables = as_agent(opinionated("space_pirates", kind)), []
    for graph in (False, True):
        batch = midgame("space_pirates", observe_graph=graph)
        policy.bind(batch.ruleset)
        tables.append(policy.probabilities(batch.observations, batch.masks))
    assert np.array_equal(*tables)


def test_damaged_files_are_refused(tmp_path):
    sample, path = SAMPLES / "mlp-v1.safetensors", tmp_path / "policy.safetensors"
    whole, (header, tensors) = sample.read_bytes(), read_tensors(sample, FORMAT)
    bias = tensors["layers.0.bias"]
    damages = {
        "run folder with a policy.safetensors": lambda: None,
        "not a safetensors": lambda: path.write_bytes(whole[:-9]),
        "checksum": lambda: path.write_bytes(whole[:-4] + b"\1\2\3\4"),
        "not a planets-policy": lambda: save_file(tensors, path),
        "version": lambda: write_tensors(path, FORMAT, header | {"version": 2}, tensors),
        "misshapen": lambda: write_tensors(
            path, FORMAT, header, tensors | {"layers.0.bias": bias[1:]}
        ),
        "finite": lambda: write_tensors(
            path, FORMAT, header, tensors | {"layers.0.bias": bias + np.nan}
        ),
        "table of inputs": lambda: write_tensors(
            path, FORMAT, header | {"inputs": "table"}, tensors
        ),
        "no layer": lambda: write_tensors(path, FORMAT, header, tensors | {"extra": bias}),
    }
    for cause, damage in damages.items():
        damage()
        with pytest.raises(pe.InvalidInput, match=cause):
            load_policy(tmp_path)


def test_samples_follow_the_probabilities_and_the_seeds():
    policy, game = as_agent(opinionated("mission_planets")), pe.Game("mission_planets")
    view, size = game.view(game.to_act), 5000
    rows = np.tile(view.observation, (size, 1)), np.tile(view.action_mask, (size, 1))
    chosen = policy.act_batch(*rows, np.arange(size))
    for action, share in policy.preferences(view).items():
        assert np.mean(chosen == action) == pytest.approx(share, abs=0.025)
    assert policy.act_batch(rows[0][:9], rows[1][:9], np.arange(9)).tolist() == chosen[:9].tolist()


def test_bad_batches_are_refused():
    batch, policy = midgame("space_pirates", 2), load_policy(SAMPLES / "mlp-v1.safetensors")
    observations, masks = batch.observations, batch.masks
    with pytest.raises(pe.InvalidInput, match="bind"):
        policy.act_batch(observations, masks, [0, 1])
    policy.bind(batch.ruleset)
    for bad in ((observations / 2, masks), (observations[:1], masks), (observations, 0 * masks)):
        with pytest.raises(pe.InvalidInput):
            policy.act_batch(*bad, [0, 1])
    with pytest.raises(pe.InvalidInput, match="true or false"):
        Policy(policy.header, policy.tensors, deterministic="no")


def test_policies_play_without_torch():
    script = f"""
import sys
sys.modules["torch"] = None
import planets_agents, planets_env, planets_training.cli
agents = ["baseline", {str(SAMPLES / "mlp-v1.safetensors")!r}]
planets_agents.match("space_pirates", agents, games=2)
planets_training.cli.main(["space_pirates", "--out", "unused"])
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.returncode == 1
    assert result.stderr.splitlines()[-1].startswith('Error: planets-train needs the "train" extra')
