"""Writes BERT's forward pass as an ONNX graph with 8-bit weights and fused operators."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from insight_agents.encoder.base import Floats, Shape

_FUSED = "com.microsoft"
# Weights and activations get a scale for each run of this many numbers. One scale for a whole
# matrix is faster, but BERT's few huge activations make its error three times as large.
_BLOCK = 128


def write_graph(weights: Mapping[str, Floats], shape: Shape, path: Path) -> None:
    """Save a model from `ids` and `hints` [1, pieces] to `hidden` [1, pieces, width]."""
    graph = _Graph(weights, shape)
    hidden = graph.embed()
    for layer in range(shape.layers):
        hidden = graph.layer(hidden, layer)
    graph.nodes.append(helper.make_node("Identity", [hidden], ["hidden"]))
    inputs = [
        helper.make_tensor_value_info(name, TensorProto.INT64, [1, "pieces"])
        for name in ("ids", "hints")
    ]
    output = helper.make_tensor_value_info("hidden", TensorProto.FLOAT, [1, "pieces", shape.width])
    model = helper.make_model(
        helper.make_graph(graph.nodes, "encoder", inputs, [output], graph.constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)],
        ir_version=8,
    )
    # onnxruntime maps external weights into memory instead of parsing them.
    onnx.save_model(model, path, save_as_external_data=True, location="weights.bin")


def _quantise(rows: Floats) -> tuple[NDArray[np.int8], Floats]:
    """Whole numbers within ±127, and the scale of each row."""
    scale = np.maximum(np.abs(rows).max(axis=-1, keepdims=True), 1e-8) / 127
    return np.round(rows / scale).astype(np.int8), scale.astype(np.float32)


class _Graph:
    def __init__(self, weights: Mapping[str, Floats], shape: Shape) -> None:
        self.weights = weights
        self.shape = shape
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def embed(self) -> str:
        table, scale = _quantise(self.weights["pieces"])
        pieces = self.op("Cast", self.op("Gather", table, "ids"), to=TensorProto.FLOAT)
        pieces = self.op("Mul", pieces, self.op("Gather", scale, "ids"))
        pieces = self.op("Add", pieces, self.op("Gather", self.weights["hints"], "hints"))
        length = self.op("Shape", "ids", start=1)
        positions = self.op(
            "Slice", self.weights["positions"][None], np.array([0]), length, np.array([1])
        )
        return self.norm(pieces, positions, "norm")

    def layer(self, hidden: str, index: int) -> str:
        qkv = self.linear(hidden, f"{index}.qkv")
        parts = [f"{qkv}.{part}" for part in "qkv"]
        self.nodes.append(helper.make_node("Split", [qkv], parts, axis=2))
        heads = self.shape.attention_heads
        attended = self.op("MultiHeadAttention", *parts, domain=_FUSED, num_heads=heads)
        hidden = self.norm(self.linear(attended, f"{index}.mix"), hidden, f"{index}.mix_norm")
        wide = self.op("Gelu", self.linear(hidden, f"{index}.up"), domain=_FUSED)
        return self.norm(self.linear(wide, f"{index}.down"), hidden, f"{index}.down_norm")

    def linear(self, hidden: str, name: str) -> str:
        weight, bias = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        outputs, inputs = weight.shape
        whole, scale = _quantise(weight.reshape(outputs, -1, _BLOCK))
        unsigned = (whole.astype(np.int16) + 128).astype(np.uint8)
        return self.op(
            "MatMulNBits",
            *(hidden, unsigned, scale.reshape(outputs, -1), "", "", bias),
            domain=_FUSED,
            K=inputs,
            N=outputs,
            bits=8,
            block_size=_BLOCK,
            accuracy_level=4,
        )

    def norm(self, hidden: str, skip: str, name: str) -> str:
        return self.op(
            "SkipLayerNormalization",
            *(hidden, skip, self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]),
            domain=_FUSED,
            epsilon=self.shape.epsilon,
        )

    def op(self, kind: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        """Add a node whose inputs are earlier outputs or arrays, and name its output."""
        output = f"{kind}{len(self.nodes)}"
        names = [item if isinstance(item, str) else self.constant(item) for item in inputs]
        self.nodes.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def constant(self, array: NDArray[Any]) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(array, name))
        return name
