"""A fixed piece of work, whose time lets one machine's seconds be set against another's."""

import numpy as np

STORED_AS = "yardstick"  # its key in a stored run


def speed_test() -> None:
    """Do a fixed piece of work, whose time compares one machine's speed with another's.

    It mixes Python, sorting and arithmetic, as learners do. After a change to it, the rivals' times
    must be measured again.
    """
    rng = np.random.default_rng(0)
    values, square = rng.random(20_000), rng.random((150, 150))
    for _ in range(60):
        sum(number * number % 7 for number in range(20_000))
        np.exp(values[np.argsort(values, kind="stable")]).cumsum()
        square @ square
