"""Retrain the small models and write their adapters into the package."""

import argparse
import importlib
import logging
import sys
from pathlib import Path

from insight_agents.encoder.base import DEFAULT_NAME, EncoderError, fetch_base

TRAINERS = {"intent": "training.intent.train", "tagger": "training.planner"}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument(
        "--base",
        default=DEFAULT_NAME,
        metavar="NAME_OR_FOLDER",
        help="a BERT encoder on Hugging Face or on disk (default: %(default)s)",
    )
    parser.add_argument("--only", choices=TRAINERS, help="train just this model")
    options = parser.parse_args()
    logging.basicConfig(format="%(message)s")
    logging.getLogger("training").setLevel(logging.INFO)
    folder = Path(options.base)
    try:
        if folder.is_dir():
            base = fetch_base(folder.resolve().name, folder=folder)
        else:
            base = fetch_base(options.base)
        for name in [options.only] if options.only else TRAINERS:
            importlib.import_module(TRAINERS[name]).train(base)
    except EncoderError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
