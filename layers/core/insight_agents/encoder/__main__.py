"""Fetch the base encoder and build the models ahead of the first question."""

import argparse
import sys
from pathlib import Path

from insight_agents.encoder.base import EncoderError
from insight_agents.encoder.build import prepare
from insight_agents.settings import Settings


def main() -> None:
    settings = Settings()
    parser = argparse.ArgumentParser(prog="python -m insight_agents.encoder", description=__doc__)
    parser.add_argument(
        "--to", type=Path, default=settings.model_dir, help="where to build (default: %(default)s)"
    )
    try:
        for folder in prepare(parser.parse_args().to, settings.encoder_dir):
            print(folder)
    except EncoderError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
