"""Ridge regression on standardised features: the linear answer that every network starts from."""

from collections.abc import Iterable

import numpy as np

from affect_sensing.stream import Floats

# The penalty is a share of the total weight, so more of the same corpora does not weaken it.
# It is strong, as what fits a few corpora closely does not carry over to others.
PENALTY = 1.0
MAX_STRETCH = 2.0


def fit_ridge(
    pieces: Iterable[tuple[Floats, Floats, Floats]],
    penalty: float = PENALTY,
    *,
    stretch: bool = False,
) -> tuple[Floats, Floats]:
    """The matrix, of targets by features, and the offsets. A target that is never known gets 0.

    Each piece is rows by features, rows by targets with NaN where unknown, and the rows' weights.
    ``stretch`` undoes the pull to the middle, so that the answers vary as much as the targets.
    """
    squares, products, powers = np.zeros(()), np.zeros(()), np.zeros(())
    for features, targets, weights in pieces:
        design = np.column_stack([features, np.ones(len(features), np.float32)])
        shares = (np.isfinite(targets) * weights[:, None]).astype(np.float32)
        # Targets that are known for the same rows share their sums of squares.
        patterns, pattern_of = np.unique(shares > 0, axis=1, return_inverse=True)
        rooted = design * np.sqrt(weights[:, None]).astype(np.float32)
        own = np.array([rows.T @ rows for rows in (rooted[known] for known in patterns.T)])
        squares = squares + own[pattern_of.ravel()]
        products = products + (shares * np.nan_to_num(targets)).T @ design
        powers = powers + (shares * np.nan_to_num(targets) ** 2).sum(axis=0)
    solutions = np.zeros(products.shape, np.float32)
    for column, (square, product) in enumerate(zip(squares, products, strict=True)):
        if total := square[-1, -1]:
            priors = np.append(np.full(len(product) - 1, penalty * total), 0)
            solution = np.linalg.solve(square + np.diag(priors), product)
            mean = product[-1] / total
            said, rated = np.array([solution @ square @ solution, powers[column]]) / total - mean**2
            if stretch and 0 < said < rated:
                gain = min(np.sqrt(rated / said), MAX_STRETCH)
                solution *= gain
                solution[-1] += (1 - gain) * mean
            solutions[column] = solution
    return solutions[:, :-1], solutions[:, -1]
