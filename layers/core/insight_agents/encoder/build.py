"""Merges an adapter into the base encoder, once, and keeps the result in a folder."""

import hashlib
import shutil
import tempfile
from pathlib import Path

from insight_agents.encoder.adapter import FOLDER, Adapter
from insight_agents.encoder.base import Base, EncoderError, fetch_base

# Raise this when the graph changes, so that models built by an earlier release are not reused.
_GRAPH_VERSION = 1


def prepare(model_dir: Path, encoder_dir: Path | None = None) -> list[Path]:
    """Build every adapter of the package into `model_dir`, which may then be read-only."""
    return [built(path, model_dir, encoder_dir) for path in sorted(FOLDER.glob("*.npz"))]


def built(adapter_file: Path, model_dir: Path, encoder_dir: Path | None = None) -> Path:
    """The folder of this adapter's model, which is built if it is not there."""
    digest = hashlib.sha256(adapter_file.read_bytes()).hexdigest()[:16]
    folder = model_dir / f"{adapter_file.stem}-{_GRAPH_VERSION}-{digest}"
    if folder.is_dir():
        return folder
    adapter = Adapter.load(adapter_file)
    try:
        model_dir.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=model_dir, prefix=".building-") as scratch:
            draft = Path(scratch) / folder.name
            _write(adapter, _base_of(adapter, encoder_dir), draft)
            draft.rename(folder)
    except OSError as error:
        # Several processes may build at once; the first to finish serves them all.
        if not folder.is_dir():
            raise EncoderError(
                f"Could not write the language model to {model_dir} ({error.strerror}). "
                "Set INSIGHT_MODEL_DIR to a folder that you can write to."
            ) from error
    return folder


def _base_of(adapter: Adapter, encoder_dir: Path | None) -> Base:
    base = fetch_base(adapter.base_name, adapter.base_revision, encoder_dir)
    # On other weights the adapter would still run, and give nonsense.
    if base.fingerprint != adapter.base_fingerprint:
        raise EncoderError(
            f"The weights in {base.folder} are not those of {adapter.base_name}, which the "
            "models were trained on. Set INSIGHT_ENCODER_DIR to a copy of that model, or "
            "retrain with `python -m training --base FOLDER`."
        )
    return base


def _write(adapter: Adapter, base: Base, folder: Path) -> None:
    from insight_agents.encoder.graph import write_graph

    folder.mkdir()
    write_graph(adapter.merged(base.weights()), base.shape, folder / "model.onnx")
    shutil.copyfile(base.folder / "tokenizer.json", folder / "tokenizer.json")
    for file in folder.iterdir():
        file.chmod(0o644)  # a Lambda layer is read by another user
