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
