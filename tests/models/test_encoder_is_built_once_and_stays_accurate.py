"""These run on a tiny random BERT, against its forward pass written out in numpy."""

import json
import math
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from insight_agents.encoder.adapter import FOLDER, Adapter, Head
from insight_agents.encoder.base import EncoderError, fetch_base
from insight_agents.encoder.build import built
from insight_agents.encoder.runtime import Encoder
from insight_agents.errors import Unavailable

RNG = np.random.default_rng(0)
WIDTH = 128
PIECES = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "sales", "by", "tea", "##pot"]
LAYER = "encoder.layer.0."
MATRICES = {
    "attention.self.query": (WIDTH, WIDTH),
    "attention.self.key": (WIDTH, WIDTH),
    "attention.self.value": (WIDTH, WIDTH),
    "attention.output.dense": (WIDTH, WIDTH),
    "intermediate.dense": (2 * WIDTH, WIDTH),
    "output.dense": (WIDTH, 2 * WIDTH),
}
NORMS = ["embeddings.LayerNorm", LAYER + "attention.output.LayerNorm", LAYER + "output.LayerNorm"]


def noise(*shape):
    return RNG.normal(0, 0.1, shape).astype(np.float32)


@pytest.fixture
def base_dir(tmp_path):
    folder = tmp_path / "base"
    folder.mkdir()
    weights = {
        "embeddings.word_embeddings.weight": noise(len(PIECES), WIDTH),
        "embeddings.position_embeddings.weight": noise(512, WIDTH),
        "embeddings.token_type_embeddings.weight": noise(2, WIDTH),
    }
    for name, shape in MATRICES.items():
        weights |= {f"{LAYER}{name}.weight": noise(*shape), f"{LAYER}{name}.bias": noise(shape[0])}
    for name in NORMS:
        weights |= {f"{name}.weight": 1 + noise(WIDTH), f"{name}.bias": noise(WIDTH)}
    save_file(weights, folder / "model.safetensors")
    config = {
        "model_type": "bert",
        "hidden_act": "gelu",
        "num_hidden_layers": 1,
        "hidden_size": WIDTH,
        "num_attention_heads": 2,
        "layer_norm_eps": 1e-12,
    }
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 2], "sep": ["[SEP]", 3]},
        "model": {
            "type": "WordPiece",
            "unk_token": "[UNK]",
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
            "vocab": {piece: index for index, piece in enumerate(PIECES)},
        },
    }
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    return folder


@pytest.fixture
def adapter_file(tmp_path, base_dir):
    arrays = {
        "hints": noise(2, WIDTH),
        "left.0.up.weight": noise(2 * WIDTH, 4) * 3,
        "right.0.up.weight": noise(4, WIDTH) * 3,
        "delta.0.down.bias": noise(WIDTH) * 3,
        "head.span.weight": noise(2, WIDTH),
        "head.span.bias": noise(2),
    }
    heads = (Head("span", "word", ("O", "member")),)
    fingerprint = fetch_base("tiny", folder=base_dir).fingerprint
    Adapter("tiny", None, fingerprint, heads, ("member",), arrays).save(tmp_path / "tiny.npz")
    return tmp_path / "tiny.npz"


def forward(base_dir, arrays, ids, hints):
    weights = load_file(base_dir / "model.safetensors")
    weights[LAYER + "intermediate.dense.weight"] += (
        arrays["left.0.up.weight"] @ arrays["right.0.up.weight"]
    )
    weights[LAYER + "output.dense.bias"] += arrays["delta.0.down.bias"]

    def linear(x, name):
        return x @ weights[f"{LAYER}{name}.weight"].T + weights[f"{LAYER}{name}.bias"]

    def norm(x, name):
        x = (x - x.mean(1, keepdims=True)) / x.std(1, keepdims=True)
        return x * weights[f"{name}.weight"] + weights[f"{name}.bias"]

    x = weights["embeddings.word_embeddings.weight"][ids] + arrays["hints"][hints]
    x += weights["embeddings.position_embeddings.weight"][: len(ids)]
    x = norm(x + weights["embeddings.token_type_embeddings.weight"][0], NORMS[0])
    parts = [np.split(linear(x, f"attention.self.{p}"), 2, 1) for p in ("query", "key", "value")]
    attended = []
    for query, key, value in zip(*parts, strict=True):
        odds = np.exp(query @ key.T / math.sqrt(WIDTH / 2))
        attended.append(odds / odds.sum(1, keepdims=True) @ value)
    x = norm(x + linear(np.hstack(attended), "attention.output.dense"), NORMS[1])
    wide = linear(x, "intermediate.dense")
    wide *= (1 + np.vectorize(math.erf)(wide / math.sqrt(2))) / 2
    return norm(x + linear(wide, "output.dense"), NORMS[2])


def test_the_quantised_model_agrees_with_full_precision(adapter_file, base_dir, tmp_path):
    encoder = Encoder(adapter_file, tmp_path / "models", base_dir)
    reading = encoder.read(["sales", "by", "teapot"], [None, None, "member"])

    arrays = Adapter.load(adapter_file).arrays
    hidden = forward(base_dir, arrays, [2, 4, 5, 6, 7, 3], [0, 0, 0, 1, 1, 0])
    words = np.array([hidden[1], hidden[2], hidden[3:5].mean(0)])
    assert np.linalg.norm(reading.word_vectors - words) < 0.03 * np.linalg.norm(words)
    assert reading.vector == pytest.approx(hidden.mean(0), abs=0.06)


def test_no_word_of_a_long_text_is_dropped(adapter_file, base_dir, tmp_path):
    encoder = Encoder(adapter_file, tmp_path / "models", base_dir)
    assert len(encoder.read(["teapot", "", "sales"] * 400).probabilities["span"]) == 1200


def test_only_whole_words_of_the_vocabulary_are_known(adapter_file, base_dir, tmp_path):
    encoder = Encoder(adapter_file, tmp_path / "models", base_dir)
    assert [encoder.knows(word) for word in ("tea", "teapot", "zzz")] == [True, False, False]


def test_builders_that_start_together_leave_one_model(adapter_file, base_dir, tmp_path):
    models = tmp_path / "models"
    with ThreadPoolExecutor(4) as pool:
        folders = set(pool.map(lambda _: built(adapter_file, models, base_dir), range(4)))
    assert folders == set(models.iterdir())
    assert len(folders) == 1


def test_a_retrained_adapter_is_built_afresh(adapter_file, base_dir, tmp_path):
    before = built(adapter_file, tmp_path / "models", base_dir)
    adapter = Adapter.load(adapter_file)
    replace(adapter, arrays={**adapter.arrays, "hints": noise(2, WIDTH)}).save(adapter_file)
    assert built(adapter_file, tmp_path / "models", base_dir) != before


def test_a_built_model_starts_without_the_base_or_the_tools(adapter_file, base_dir, tmp_path):
    built(adapter_file, tmp_path / "models", base_dir)
    script = """
import sys
from pathlib import Path
from insight_agents.encoder.runtime import Encoder
Encoder(*map(Path, sys.argv[1:])).read(["sales"])
print(sorted({"huggingface_hub", "onnx", "safetensors", "torch"} & set(sys.modules)))
"""
    command = [sys.executable, "-c", script, adapter_file, tmp_path / "models", tmp_path / "gone"]
    assert subprocess.check_output(command, text=True) == "[]\n"


def test_another_base_than_the_one_trained_on_is_refused(adapter_file, base_dir, tmp_path):
    save_file({"other": noise(2)}, base_dir / "model.safetensors")
    with pytest.raises(EncoderError, match="are not those of tiny"):
        built(adapter_file, tmp_path / "models", base_dir)
    assert not list((tmp_path / "models").iterdir())


def test_an_incomplete_encoder_folder_names_what_it_lacks(base_dir):
    (base_dir / "tokenizer.json").unlink()
    with pytest.raises(EncoderError, match=r"lacks tokenizer\.json"):
        fetch_base(folder=base_dir)


def test_a_failed_download_says_how_to_work_offline(monkeypatch):
    def unreachable(*args, **kwargs):
        raise ConnectionError

    monkeypatch.setattr("huggingface_hub.hf_hub_download", unreachable)
    with pytest.raises(Unavailable, match="INSIGHT_ENCODER_DIR"):
        fetch_base()


def test_an_unusable_model_folder_names_the_setting(adapter_file, base_dir):
    with pytest.raises(EncoderError, match="INSIGHT_MODEL_DIR"):
        built(adapter_file, adapter_file / "models", base_dir)


def test_a_damaged_model_says_how_to_repair_it(adapter_file, base_dir, tmp_path):
    (built(adapter_file, tmp_path / "models", base_dir) / "model.onnx").write_bytes(b"half")
    with pytest.raises(EncoderError, match="Delete that folder"):
        Encoder(adapter_file, tmp_path / "models", base_dir)


def test_the_committed_weights_stay_under_five_megabytes():
    assert 0 < sum(file.stat().st_size for file in FOLDER.iterdir()) < 5_000_000
