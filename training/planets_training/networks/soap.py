"""An optimizer that needs fewer steps than Adam where a layer's inputs are correlated."""

from collections.abc import Iterable
from inspect import unwrap
from typing import Any

import torch
from torch import Tensor
from torch.optim.adam import adam

State = dict[str, Tensor]
Betas = tuple[float, float]

_WARM_UP = 20
_MEASURED_EVERY = 4
_TURNED_EVERY = 40
_COVARIANCE_DECAY = 0.95
_LONGEST = 1024
_LARGEST_STEP = 3.0
"""More than Adam's own steps reach. After a turn, the old squares may be far too small."""


class Soap(torch.optim.Optimizer):
    """Adam, run in the eigenbasis of the covariance of each weight matrix's gradient rows.

    This is SOAP (Vyas and others, 2024) on the side of the inputs alone. Parameters that are not
    matrices, or have a side longer than 1,024 as an embedding has, get plain Adam.
    """

    # torch wraps these for its compiler, which would take a second of every run to import.
    add_param_group = unwrap(torch.optim.Optimizer.add_param_group)
    state_dict = unwrap(torch.optim.Optimizer.state_dict)
    load_state_dict = unwrap(torch.optim.Optimizer.load_state_dict)

    def __init__(
        self,
        params: Iterable[Any],
        lr: float = 3e-3,
        betas: Betas = (0.9, 0.99),
        eps: float = 1e-9,
    ) -> None:
        super().__init__(params, {"lr": lr, "betas": betas, "eps": eps})

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for weights in group["params"]:
                if weights.grad is None:
                    continue
                if not (state := self.state[weights]):
                    state |= _first_state(weights)
                rate = group["lr"] * min((int(state["step"]) + 1) / _WARM_UP, 1)
                update = _soap_update if "basis" in state else _adam_update
                update(weights, weights.grad, state, rate, group["betas"], group["eps"])


def _first_state(weights: Tensor) -> State:
    state = {
        "step": torch.zeros(()),
        "exp_avg": torch.zeros_like(weights),
        "exp_avg_sq": torch.zeros_like(weights),
    }
    if weights.ndim == 2 and max(weights.shape) <= _LONGEST:
        state["basis"] = torch.eye(weights.shape[1]).to(weights)
        state["covariance"] = torch.zeros_like(state["basis"])
    return state


def _adam_update(
    weights: Tensor, gradient: Tensor, state: State, rate: float, betas: Betas, eps: float
) -> None:
    adam(
        params=[weights],
        grads=[gradient],
        exp_avgs=[state["exp_avg"]],
        exp_avg_sqs=[state["exp_avg_sq"]],
        max_exp_avg_sqs=[],
        state_steps=[state["step"]],
        fused=weights.is_cpu,  # Elsewhere it would need the step's count on the device.
        amsgrad=False,
        beta1=betas[0],
        beta2=betas[1],
        lr=rate,
        weight_decay=0,
        eps=eps,
        maximize=False,
    )


def _soap_update(
    weights: Tensor, gradient: Tensor, state: State, rate: float, betas: Betas, eps: float
) -> None:
    step, (first, second) = int(state["step"].add_(1)), betas
    mean = state["exp_avg"].lerp_(gradient, 1 - first)
    if step % _MEASURED_EVERY == 1:
        state["covariance"].addmm_(gradient.T, gradient, beta=_COVARIANCE_DECAY)
    if step % _TURNED_EVERY == 1:
        _turn(state)
    gradient, mean = gradient @ state["basis"], mean @ state["basis"]
    square = state["exp_avg_sq"].mul_(second).addcmul_(gradient, gradient, value=1 - second)
    direction = (mean / square.sqrt().add_(eps)).clamp_(-_LARGEST_STEP, _LARGEST_STEP)
    unbiased = rate * (1 - second**step) ** 0.5 / (1 - first**step)
    weights.addmm_(direction, state["basis"].T, alpha=-unbiased)


def _turn(state: State) -> None:
    """One round of orthogonal iteration, which moves the basis little once it fits."""
    covariance, basis = state["covariance"], state["basis"]
    # Inputs that are always zero have no variance, and keep their directions through this.
    images = torch.addmm(1e-7 * basis, covariance / (covariance.trace() + 1e-30), basis)
    order = (images * basis).sum(0).argsort(descending=True, stable=True)
    state["exp_avg_sq"] = state["exp_avg_sq"].index_select(1, order)
    state["basis"] = torch.linalg.qr(images[:, order]).Q.contiguous()
