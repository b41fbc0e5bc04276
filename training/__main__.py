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
    parser.add_argument(
        "--refine",
        action="store_true",
        help="continue from the present weights, which is quicker after adding sentences",
    )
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
            trainer = importlib.import_module(TRAINERS[name])
            if not options.refine:
                trainer.train(base)
            elif hasattr(trainer, "refine"):
                trainer.refine(base)
            else:
                sys.exit(f"The {name} model is always trained afresh: leave out --refine.")
    except EncoderError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
