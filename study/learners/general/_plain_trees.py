"""Boosted trees as plain arrays, which can be checked when loaded and need no package to predict.

A dict holds the nodes of all trees, one tree after another. A child comes after its parent.

- `roots` [tree]
- `inputs` [node]: the column that it splits on, or -1 in a leaf
- `children` [node, side]
- `thresholds` [node]: a number above it, in single precision, goes right
- `missing_goes_right` [node]
- `sets` [node, 2]: for a split by category, its first place in `bits` and its size, and else zeros
- `bits`: a category's code goes left if its set has a bit for it, and that is 1
- `values` [node, width]: a leaf's value for every output. If the width is 1, the trees take the
  outputs in turn.
"""

from collections.abc import Sequence

import numpy as np
from sklearn.utils import gen_batches

from study.core.dataset import Array
from study.learners.saved_classes import require, require_branches, require_indices, require_shape

Trees = dict[str, Array]
BATCH_CELLS = 2**18  # rows times trees that are followed at once


def leaves_only(values: Array) -> Trees:
    """Make one tree's arrays for these values, as [node, width], with no splits filled in yet."""
    nodes = len(values)
    return {
        "roots": np.zeros(1, np.int32),
        "inputs": np.full(nodes, -1, np.int32),
        "children": np.zeros((nodes, 2), np.int32),
        "thresholds": np.zeros(nodes, np.float32),
        "missing_goes_right": np.zeros(nodes, bool),
        "sets": np.zeros((nodes, 2), np.int32),
        "bits": np.zeros(0, bool),
        "values": values,
    }


def split_by_category(tree: Trees, nodes: Array | int, goes_left: Array) -> None:
    """Make these nodes send a code left where the mask has it, and any other code right."""
    tree["sets"][nodes] = len(tree["bits"]), len(goes_left)
    tree["bits"] = np.append(tree["bits"], goes_left)


def joined(trees: Sequence[Trees]) -> Trees:
    """Lay single trees end to end."""
    whole = {name: np.concatenate([tree[name] for tree in trees]) for name in trees[0]}
    nodes, bits = ([len(tree[name]) for tree in trees] for name in ("inputs", "bits"))
    whole["roots"] += np.cumsum([0, *nodes[:-1]])
    whole["children"] += np.repeat(whole["roots"], nodes)[:, None]
    whole["sets"][:, 0] += np.repeat(np.cumsum([0, *bits[:-1]]), nodes)
    return whole


def sum_of_leaves(trees: Trees, X: Array, outputs: int) -> Array:
    """Add up the leaves that each row reaches, as [row, output]."""
    sums = np.zeros((len(X), outputs))
    for batch in gen_batches(len(X), max(BATCH_CELLS // len(trees["roots"]), 1)):
        values = trees["values"][_leaves_reached(trees, X[batch])]
        sums[batch] = values.reshape(len(values), -1, outputs).sum(axis=1, dtype=float)
    return sums


def _leaves_reached(trees: Trees, X: Array) -> Array:
    count = len(trees["roots"])
    reached = np.tile(trees["roots"].astype(np.intp), len(X))
    moving = np.flatnonzero(trees["inputs"][reached] >= 0)
    while len(moving):
        nodes = reached[moving]
        cells = X[moving // count, trees["inputs"][nodes]]
        right = cells > trees["thresholds"][nodes]
        if len(trees["bits"]):
            first, size = trees["sets"][nodes].T
            right |= size > 0
            known = np.flatnonzero((cells >= 0) & (cells < size))
            right[known] = ~trees["bits"][first[known] + cells[known].astype(np.intp)]
        missing = np.isnan(cells)
        right[missing] = trees["missing_goes_right"][nodes[missing]]
        reached[moving] = nodes = trees["children"][nodes, right.view(np.uint8)]
        moving = moving[trees["inputs"][nodes] >= 0]
    return reached.reshape(len(X), count)


def check_trees(trees: Trees, columns: int, outputs: int) -> None:
    """Require loaded arrays to be proper trees over these columns and outputs."""
    roots, inputs, sets, values = (trees[name] for name in ("roots", "inputs", "sets", "values"))
    nodes, width = len(inputs), values.shape[-1]
    require(values.dtype.kind == "f" and width in (1, outputs), "the leaves do not fit the classes")
    require(len(roots) and len(roots) * width % outputs == 0, "a round lacks some of its trees")
    lengths = {"roots": len(roots), "bits": len(trees["bits"])}
    for name, blank in leaves_only(np.zeros((0, width), values.dtype)).items():
        shape = lengths.get(name, nodes), *blank.shape[1:]
        require_shape(trees[name], shape, f"the trees' {name}")
        require(trees[name].dtype == blank.dtype, f"the trees' {name} have the wrong type")
    splits = np.flatnonzero(inputs >= 0)
    require_indices(roots, nodes, "a tree's root")
    require(roots[0] == 0 and (np.diff(roots) > 0).all(), "the trees' roots are out of order")
    require_indices(inputs[splits], columns, "a tree's column")
    left, right = trees["children"][splits].T
    require_branches(splits, left, right, nodes)
    for ends in (sets, sets.sum(axis=1, dtype=np.int64)):
        require_indices(ends, lengths["bits"] + 1, "a tree's level set")
