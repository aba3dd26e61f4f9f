"""The arithmetic of playing. Unlike BLAS, it gives a row the same result in a batch of any size."""

import math

from planets_env.kit import Array, derive, kernel, rule


def _add_products(inputs: Array, weights: Array, busy: Array, sums: Array) -> None:
    """`sums += inputs @ weights`. Most inputs are zero, so `busy` lists the others first."""
    for row in range(len(inputs)):
        values, out, found = inputs[row], sums[row], 0
        for cell in range(len(values)):
            busy[found] = cell
            found += values[cell] != 0
        for index in range(0, found - 3, 4):
            a, b, c, d = busy[index], busy[index + 1], busy[index + 2], busy[index + 3]
            va, vb, vc, vd = values[a], values[b], values[c], values[d]
            wa, wb, wc, wd = weights[a], weights[b], weights[c], weights[d]
            for unit in range(len(out)):
                out[unit] += (va * wa[unit] + vb * wb[unit]) + (vc * wc[unit] + vd * wd[unit])
        for index in range(found - found % 4, found):
            value, line = values[busy[index]], weights[busy[index]]
            for unit in range(len(out)):
                out[unit] += value * line[unit]


@rule
def gumbel(seed: int, action: int) -> float:
    """Noise that makes the best score a sample of the softmax."""
    return -math.log(-math.log(((derive(seed, action) >> 11) + 0.5) / (1 << 52)))


def _pick_best(
    scores: Array, rows: Array, actions: Array, seeds: Array, noisy: bool, chosen: Array
) -> None:
    """The best action of each row, or a sample."""
    best = 0.0
    for pair in range(len(rows)):
        row, score = rows[pair], float(scores[pair])
        if noisy:
            score += gumbel(seeds[row], actions[pair])
        if pair == 0 or row != rows[pair - 1] or score > best:
            best, chosen[row] = score, actions[pair]


add_products = kernel(_add_products, "policies")
pick_best = kernel(_pick_best, "policies")
