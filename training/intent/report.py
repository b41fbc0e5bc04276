"""Score the gate's detectors and the router on files of labelled intents.

Each line of a file is {"text": ..., "label": "presenter" | "insight" | "out"}.
"""

import argparse
import json
from pathlib import Path

import numpy as np

from insight_agents.encoder.runtime import Encoder
from insight_agents.manager import gate, intent, router
from insight_agents.settings import Settings

PAPER_LAMBDA = 4


def report(path: Path, model: Encoder) -> str:
    cases = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    readings = [intent.read(case["text"], model) for case in cases]
    labels = np.array([case["label"] for case in cases])
    out = labels == "out"
    novelty = np.array([gate.novelty(reading, model.adapter) for reading in readings])
    calibrated = model.adapter.constants["lambda"]
    detectors = {
        f"autoencoder, λ = {PAPER_LAMBDA}": novelty > PAPER_LAMBDA,
        f"autoencoder, λ = {calibrated:.1f} (calibrated)": novelty > calibrated,
        "head": np.array([r.scores("domain")["out"] > gate.THRESHOLD for r in readings]),
        "combination": np.array([gate.verdict_of(r, model.adapter).out for r in readings]),
    }
    lines = [f"{path.name}\n", "| detector | caught | turned away | precision | recall |"]
    lines.append("|---|---|---|---|---|")
    for name, flagged in detectors.items():
        caught, wronged = (flagged & out).sum(), (flagged & ~out).sum()
        lines.append(
            f"| {name} | {caught} of {out.sum()} | {wronged} of {(~out).sum()} "
            f"| {_share(caught, caught + wronged)} | {_share(caught, out.sum())} |"
        )
    routed = (np.array([router.routing_of(reading).route for reading in readings]) == labels).sum()
    lines.append(f"\nRouting: {routed} of {(~out).sum()}, {_share(routed, (~out).sum())}\n")
    return "\n".join(lines)


def _share(part: int, whole: int) -> str:
    return f"{part / whole:.3f}" if whole else "n/a"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training.intent.report", description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    for path in parser.parse_args().files:
        print(report(path, intent.encoder(Settings())))


if __name__ == "__main__":
    main()
