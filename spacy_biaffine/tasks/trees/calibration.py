"""Turn the network's softmax outputs into probabilities that hold on unseen text."""

from collections.abc import Sequence

import numpy as np

# A slope and an intercept on the logit: for the head, and for the label given the right head.
Calibration = Sequence[Sequence[float]]
UNCALIBRATED: Calibration = ((1.0, 0.0), (1.0, 0.0))


def logit(probabilities: np.ndarray) -> np.ndarray:
    clipped = np.minimum(np.maximum(probabilities, 1e-5), 1 - 1e-5)
    return np.log(clipped / (1 - clipped))


def calibrate(probabilities: np.ndarray, calibration: Calibration) -> np.ndarray:
    """[word, 2] -> [word, 2]"""
    slopes, intercepts = np.array(calibration).T
    return 1 / (1 + np.exp(-(logit(probabilities) * slopes + intercepts)))
