"""A simulated worker for the benchmarks: it sleeps TERMSIEVE_SLEEP seconds for each individual."""

import os
import time

import numpy as np

from termsieve.fitness import kernel
from termsieve_worker.__main__ import main


def sleep_instead(problem, masks, folds=None):
    time.sleep(len(masks) * float(os.environ["TERMSIEVE_SLEEP"]))
    right = (masks[:, :2] % 20).astype(np.int32)  # arbitrary, so that the search keeps moving
    return np.stack([right, right + 20], axis=1)


if __name__ == "__main__":
    kernel.tally = sleep_instead
    main()
