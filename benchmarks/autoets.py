"""AutoETS forecasts for `benchmarks.forecast`. Runs in an environment that has statsforecast.

Reads JSON histories on standard input and writes a forecast for each.
"""

import json
import sys
from importlib import import_module

import numpy as np


def main() -> None:
    job = json.load(sys.stdin)
    model = import_module("statsforecast.models").AutoETS(season_length=7)
    means = [model.forecast(np.array(past), job["horizon"])["mean"] for past in job["histories"]]
    json.dump([mean.tolist() for mean in means], sys.stdout)


if __name__ == "__main__":
    main()
