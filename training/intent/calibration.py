"""Fits the paper's autoencoder, its λ, and the logistic model that joins it to the head."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from torch.nn import functional

from insight_agents.encoder.adapter import Adapter
from insight_agents.encoder.runtime import Reading
from insight_agents.manager import gate

HIDDEN = 64
# The share of unseen in-domain questions that the autoencoder alone may turn away.
_FALSE_ALARMS = 0.02
_DOUBT = 0.1


def with_autoencoder(adapter: Adapter, in_domain: Sequence[Reading]) -> Adapter:
    """Add an autoencoder of these sentences' vectors, and its errors' mean and deviation."""
    torch.manual_seed(0)
    # Fine-tuning draws all off-topic text to nearly one vector. A few in-domain sentences that
    # land there would teach the autoencoder to rebuild it, and it would then catch nothing.
    vectors = np.array([r.vector for r in in_domain if r.scores("domain")["out"] < _DOUBT])
    units = functional.normalize(torch.from_numpy(vectors))
    width = units.shape[1]
    model = torch.nn.Sequential(
        torch.nn.Linear(width, HIDDEN), torch.nn.Tanh(), torch.nn.Linear(HIDDEN, width)
    )
    optimiser = torch.optim.Adam(model.parameters(), 3e-3)
    for _ in range(1500):
        batch = units[torch.randint(len(units), (128,))]
        optimiser.zero_grad()
        (model(batch) - batch).square().sum(1).mean().backward()
        optimiser.step()
    arrays = {f"autoencoder.{name}": value.numpy() for name, value in model.state_dict().items()}
    adapter = replace(adapter, arrays={**adapter.arrays, **arrays})
    errors = gate.reconstruction_error(vectors, adapter)
    spread = {"error_mean": float(errors.mean()), "error_deviation": float(errors.std())}
    return replace(adapter, constants={**adapter.constants, **spread})


def calibrate(adapter: Adapter, unseen: Sequence[Reading], out: Sequence[bool]) -> dict[str, float]:
    """The gate's constants, from sentences whose templates the adapter was not trained on."""
    features = torch.tensor([[gate.head_log_odds(r), gate.novelty(r, adapter), 1] for r in unseen])
    is_out = torch.tensor(out)
    weights = torch.zeros(3, requires_grad=True)
    optimiser = torch.optim.Adam([weights], 0.02)
    for _ in range(1000):
        optimiser.zero_grad()
        loss = functional.binary_cross_entropy_with_logits(features @ weights, is_out.float())
        torch.autograd.backward(loss)
        optimiser.step()
    constants = dict(
        zip(("head_weight", "novelty_weight", "offset"), weights.tolist(), strict=True)
    )
    return constants | {"lambda": features[~is_out, 1].quantile(1 - _FALSE_ALARMS).item()}
