"""The pretrained base encoder: where it comes from, and its weights under short names."""

import hashlib
import json
import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from insight_agents.errors import Unavailable

Floats = NDArray[np.float32]

DEFAULT_NAME = "sentence-transformers/all-MiniLM-L6-v2"
DEFAULT_REVISION = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
FILES = ("config.json", "tokenizer.json", "model.safetensors")

_LAYER_PARTS = {
    "mix": "attention.output.dense",
    "mix_norm": "attention.output.LayerNorm",
    "up": "intermediate.dense",
    "down": "output.dense",
    "down_norm": "output.LayerNorm",
}


class EncoderError(Unavailable):
    """The encoder cannot be set up. The message tells the user what to do."""


@dataclass(frozen=True)
class Base:
    """A BERT checkpoint on disk, and the name under which others can fetch it."""

    name: str
    revision: str | None
    folder: Path

    @cached_property
    def shape(self) -> "Shape":
        config = json.loads((self.folder / "config.json").read_bytes())
        if (config.get("model_type"), config.get("hidden_act")) != ("bert", "gelu"):
            raise EncoderError(f"{self.name} is not a BERT encoder with GELU activations.")
        return Shape(
            layers=config["num_hidden_layers"],
            width=config["hidden_size"],
            attention_heads=config["num_attention_heads"],
            epsilon=config["layer_norm_eps"],
        )

    @cached_property
    def fingerprint(self) -> str:
        with (self.folder / "model.safetensors").open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    def weights(self) -> dict[str, Floats]:
        """The weights, with query, key and value joined so that they take one product."""
        from safetensors.numpy import load_file

        stored = {
            name.removeprefix("bert."): array.astype(np.float32)
            for name, array in load_file(self.folder / "model.safetensors").items()
        }
        weights = {
            "pieces": stored["embeddings.word_embeddings.weight"],
            # A question is always the first segment, so that embedding is a constant.
            "positions": stored["embeddings.position_embeddings.weight"]
            + stored["embeddings.token_type_embeddings.weight"][0],
        }
        for kind in ("weight", "bias"):
            weights[f"norm.{kind}"] = stored[f"embeddings.LayerNorm.{kind}"]
            for index in range(self.shape.layers):
                layer = f"encoder.layer.{index}"
                weights[f"{index}.qkv.{kind}"] = np.concatenate(
                    [
                        stored[f"{layer}.attention.self.{p}.{kind}"]
                        for p in ("query", "key", "value")
                    ]
                )
                for short, part in _LAYER_PARTS.items():
                    weights[f"{index}.{short}.{kind}"] = stored[f"{layer}.{part}.{kind}"]
        return weights


@dataclass(frozen=True)
class Shape:
    layers: int
    width: int
    attention_heads: int
    epsilon: float


def fetch_base(
    name: str = DEFAULT_NAME, revision: str | None = None, folder: Path | None = None
) -> Base:
    """Find the base in `folder`, or else download it from Hugging Face."""
    if name == DEFAULT_NAME:
        revision = revision or DEFAULT_REVISION
    if folder is not None:
        if missing := [file for file in FILES if not (folder / file).is_file()]:
            raise EncoderError(
                f"The encoder folder {folder} lacks {', '.join(missing)}. "
                f"It should hold a copy of {name}."
            )
        return Base(name, revision, folder)
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    try:
        from huggingface_hub import hf_hub_download

        paths = [Path(hf_hub_download(name, file, revision=revision)) for file in FILES]
    except Exception as error:  # the hub client raises its own, its transport's and the OS's
        raise EncoderError(
            f"Could not download the language model {name} from Hugging Face "
            f"({type(error).__name__}). It is needed once. Connect and try again, or put its "
            f"{', '.join(FILES)} in a folder and set INSIGHT_ENCODER_DIR to that folder."
        ) from error
    snapshot = paths[0].parent
    return Base(name, revision or snapshot.name, snapshot)
