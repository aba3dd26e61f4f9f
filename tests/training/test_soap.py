import subprocess
import sys

import torch

from planets_training.networks.soap import Soap


def test_no_weight_jumps_when_the_basis_first_turns():
    """The second row has had no gradient in one input, and has none at all at the turn."""
    weights = torch.zeros(2, 2, requires_grad=True)
    optimizer = Soap([weights], lr=0.01)
    for step in range(45):
        before = weights.detach().clone()
        weights.grad = torch.tensor([[step > 0, step > 0], [0 < step < 30, 0]]).float()
        optimizer.step()
        assert (weights - before).abs().max() < 0.05


def test_it_does_not_load_the_compiler_of_torch():
    code = """
import sys, torch
from planets_training.networks.soap import Soap
layer = torch.nn.Linear(2, 2)
optimizer = Soap(layer.parameters())
layer(torch.ones(2)).sum().backward()
optimizer.step()
optimizer.load_state_dict(optimizer.state_dict())
print("torch._dynamo" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
