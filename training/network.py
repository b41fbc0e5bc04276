"""BERT with frozen weights, low-rank changes to every matrix, and linear heads."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from insight_agents.encoder.adapter import Head
from insight_agents.encoder.base import Base


class Network:
    """`trained` holds the parameters under the names that they have in the adapter file."""

    def __init__(
        self, base: Base, heads: Sequence[Head], hints: int, rank: int, dtype: torch.dtype
    ) -> None:
        self.shape = base.shape
        self.dtype = dtype
        self.frozen = {name: torch.from_numpy(array) for name, array in base.weights().items()}
        self.trained = {"hints": torch.zeros(hints + 1, self.shape.width)}
        for name, weight in self.frozen.items():
            if weight.dim() == 1:
                self.trained[f"delta.{name}"] = torch.zeros_like(weight)
            elif name.endswith(".weight"):
                outputs, inputs = weight.shape
                self.trained[f"left.{name}"] = torch.zeros(outputs, rank)
                self.trained[f"right.{name}"] = torch.randn(rank, inputs) / inputs**0.5
                self.frozen[name] = weight.to(dtype)
        for head in heads:
            size = len(head.labels)
            self.trained[f"head.{head.name}.weight"] = torch.randn(size, self.shape.width) * 0.02
            self.trained[f"head.{head.name}.bias"] = torch.full([size], -2.0 if head.multi else 0.0)
        for parameter in self.trained.values():
            parameter.requires_grad_()

    def encode(self, ids: Tensor, hints: Tensor, mask: Tensor, dropout: float) -> Tensor:
        """Hidden states [batch, pieces, width]; `mask` is false on padding."""
        batch, length = ids.shape
        hidden = self.frozen["pieces"][ids] + self.frozen["positions"][:length]
        hidden = self._norm(hidden + functional.embedding(hints, self.trained["hints"]), "norm")
        hidden = functional.dropout(hidden, dropout)
        padding = torch.where(mask, 0.0, -1e4)[:, None, None]
        for layer in range(self.shape.layers):
            qkv = self._linear(hidden, f"{layer}.qkv").float()
            qkv = qkv.view(batch, length, 3, self.shape.attention_heads, -1)
            query, key, value = qkv.permute(2, 0, 3, 1, 4)
            scores = query @ key.mT * query.shape[-1] ** -0.5 + padding
            attended = (scores.softmax(-1) @ value).transpose(1, 2).flatten(2)
            hidden = self._norm(
                hidden + self._linear(attended, f"{layer}.mix"), f"{layer}.mix_norm"
            )
            wide = functional.gelu(self._linear(hidden, f"{layer}.up"))
            hidden = self._norm(hidden + self._linear(wide, f"{layer}.down"), f"{layer}.down_norm")
        return functional.dropout(hidden, dropout)

    def logits(self, head: Head, vectors: Tensor) -> Tensor:
        name = f"head.{head.name}"
        return functional.linear(
            vectors, self.trained[f"{name}.weight"], self.trained[f"{name}.bias"]
        )

    def _vector(self, name: str) -> Tensor:
        return self.frozen[name] + self.trained[f"delta.{name}"]

    def _norm(self, hidden: Tensor, name: str) -> Tensor:
        weight, bias = self._vector(f"{name}.weight"), self._vector(f"{name}.bias")
        return functional.layer_norm(hidden, weight.shape, weight, bias, self.shape.epsilon)

    def _linear(self, hidden: Tensor, name: str) -> Tensor:
        rows = hidden.to(self.dtype).flatten(0, 1)
        left = self.trained[f"left.{name}.weight"].to(self.dtype)
        right = self.trained[f"right.{name}.weight"].to(self.dtype)
        bias = self._vector(f"{name}.bias").to(self.dtype)
        plain = functional.linear(rows, self.frozen[f"{name}.weight"], bias)
        return plain.addmm_(rows @ right.T, left.T).view(*hidden.shape[:2], -1)
