"""Fine-tunes the base encoder for any set of heads, and returns the adapter."""

import logging
import math
import random
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from insight_agents.encoder.adapter import Adapter, Head
from insight_agents.encoder.base import Base, EncoderError
from insight_agents.encoder.pieces import Splitter, Window
from training.network import Network

log = logging.getLogger(__name__)

_UNLABELLED = -100

Label = str | Sequence[str | None] | None


@dataclass(frozen=True)
class Example:
    """A sentence and its labels by head: one label, a list for `multi`, or one per word.

    A head that is missing or None, or a word labelled None, teaches nothing.
    """

    words: Sequence[str]
    labels: Mapping[str, Label]
    hints: Sequence[str | None] | None = None


@dataclass(frozen=True)
class Recipe:
    rank: int = 16
    epochs: int = 1
    batch_size: int = 32
    learning_rate: float = 2e-3
    dropout: float = 0.05
    smoothing: float = 0.0
    seed: int = 0


def finetune(
    base: Base,
    heads: Sequence[Head],
    examples: Sequence[Example],
    recipe: Recipe,
    start: Adapter | None = None,
) -> Adapter:
    """Train on `examples`, on one thread: from the base, or on from the adapter `start`."""
    torch.manual_seed(recipe.seed)
    torch.set_num_threads(1)
    hints = tuple(sorted({hint for example in examples for hint in example.hints or () if hint}))
    # Without hardware for it, bfloat16 is many times slower than float32.
    dtype = torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32
    network = Network(base, heads, len(hints), recipe.rank, dtype)
    if start:
        trained_for = (start.base_fingerprint, start.heads, start.hints)
        if trained_for != (base.fingerprint, tuple(heads), hints):
            raise EncoderError("The base, the labels or the hints have changed: train afresh.")
        for name, parameter in network.trained.items():
            parameter.data = torch.tensor(start.arrays[name])
    splitter = Splitter(base.folder / "tokenizer.json", hints)
    windows = [next(splitter.windows(example.words, example.hints)) for example in examples]
    batches = _batches([len(window.ids) for window in windows], recipe)

    parameters = list(network.trained.values())
    optimiser = torch.optim.AdamW(parameters, recipe.learning_rate, betas=(0.9, 0.98), fused=True)
    began, losses = time.process_time(), []
    for step, batch in enumerate(batches, 1):
        progress = step / (len(batches) + 1)
        optimiser.param_groups[0]["lr"] = recipe.learning_rate * min(progress / 0.06, 1 - progress)
        loss = _loss(
            network, heads, [examples[i] for i in batch], [windows[i] for i in batch], recipe
        )
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(parameters, 1.0)
        optimiser.step()
        losses.append(loss.item())
        if step % 100 == 0 or step == len(batches):
            mean, seconds = sum(losses) / len(losses), time.process_time() - began
            log.info(
                "step %d of %d: loss %.4f, %.0f CPU seconds", step, len(batches), mean, seconds
            )
            losses.clear()
    arrays = {name: parameter.detach().numpy() for name, parameter in network.trained.items()}
    return Adapter(base.name, base.revision, base.fingerprint, tuple(heads), hints, arrays)


def _batches(lengths: Sequence[int], recipe: Recipe) -> list[list[int]]:
    """Shuffled batches of about equal lengths, so that little time goes on padding."""
    rng = random.Random(recipe.seed)
    size = recipe.batch_size
    batches = []
    for _ in range(recipe.epochs):
        order = sorted(range(len(lengths)), key=lambda index: lengths[index] + rng.random() * 1.5)
        epoch = [order[first : first + size] for first in range(0, len(order), size)]
        rng.shuffle(epoch)
        batches += epoch
    return batches


def _loss(
    network: Network,
    heads: Sequence[Head],
    examples: Sequence[Example],
    windows: Sequence[Window],
    recipe: Recipe,
) -> Tensor:
    length = max(len(window.ids) for window in windows)
    words = max(len(window.pooling) for window in windows)
    ids, hints = torch.zeros(2, len(windows), length, dtype=torch.long)
    mask = torch.zeros(len(windows), length, dtype=torch.bool)
    pooling = torch.zeros(len(windows), words, length)
    for row, window in enumerate(windows):
        count, size = window.pooling.shape
        ids[row, :size] = torch.from_numpy(window.ids)
        hints[row, :size] = torch.from_numpy(window.hints)
        mask[row, :size] = True
        pooling[row, :count, :size] = torch.from_numpy(window.pooling)
    hidden = network.encode(ids, hints, mask, recipe.dropout)
    vectors = {
        "sentence": (hidden * mask[..., None]).sum(1) / mask.sum(1, keepdim=True),
        "word": pooling @ hidden,
    }
    total = hidden.sum() * 0  # keeps a batch with no labels differentiable
    for head in heads:
        labels = [example.labels.get(head.name) for example in examples]
        logits = network.logits(head, vectors[head.level])
        total = total + _head_loss(head, logits, labels, recipe.smoothing)
    return total


def _head_loss(head: Head, logits: Tensor, labels: Sequence[Label], smoothing: float) -> Tensor:
    index = {None: _UNLABELLED} | {label: place for place, label in enumerate(head.labels)}
    if head.multi:
        rows = [row for row, label in enumerate(labels) if label is not None]
        wanted = torch.zeros_like(logits)
        for row in rows:
            wanted[row, [index[label] for label in labels[row] or ()]] = 1
        loss = functional.binary_cross_entropy_with_logits(
            logits[rows], wanted[rows], reduction="sum"
        )
        return loss / len(labels)
    width = logits.shape[1] if head.level == "word" else 1
    padded = [
        [*([label] if isinstance(label, str) else label or ()), *[None] * width][:width]
        for label in labels
    ]
    targets = torch.tensor([index[label] for row in padded for label in row])
    loss = functional.cross_entropy(
        logits.flatten(0, -2), targets, reduction="sum", label_smoothing=smoothing
    )
    # Dividing by the batch, not by the labels in it, keeps a rare label from weighing more.
    return loss / (len(labels) * math.sqrt(width))
