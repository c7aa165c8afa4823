"""The check of LightGBM's model text. It comes before loading, since the parser can crash too."""

import re
from typing import Any

from study.learners.saved_classes import require

END = "\nend of trees\n"
MOST_LINES = 22  # LightGBM reads no more of a tree
FOR_EACH_SPLIT = ("threshold", "decision_type", "split_gain", "internal_value", "internal_count")


def checked_model_text(text: str) -> str:
    """Give a Booster's text in a form that is safe to parse, or raise `Damaged`."""
    trees, end, rest = text.partition(END)
    require(end and not re.search("[\r\0]", trees), "LightGBM's text is cut short")
    head, *blocks = trees.split("\nTree=")
    header = _entries(line for line in head.split("\n") if "=" in line)
    _check_header(header, len(blocks))
    for block in blocks:
        lines = block.rstrip("\n").split("\n")[1:]
        require(block.endswith("\n") and len(lines) <= MOST_LINES, "a tree's text has no end")
        _check_tree(_entries(lines), int(header["max_feature_idx"][0]) + 1)
    # With these offsets LightGBM parses on threads, where an error ends the process.
    trees = re.sub(r"(?m)^=*tree_sizes\b.*\n", "", trees)
    return trees + end + rest


def _entries(lines: Any) -> dict[str, list[str]]:
    entries = {}
    for line in lines:
        key, equals, values = line.partition("=")
        require(key and equals and key not in entries, "LightGBM's text has a stray line")
        entries[key] = values.split()
    return entries


def _check_header(header: dict[str, list[str]], trees: int) -> None:
    classes = int(header["num_class"][0])
    is_whole = classes > 0 and trees > 0 and trees % classes == 0
    require(is_whole, "LightGBM's trees do not match its classes")
    require(header["num_tree_per_iteration"] == [str(classes)], "LightGBM's rounds are wrong")
    objective, *options = header.get("objective", ["custom"])
    stated = [option for option in options if "num_class" in option]
    is_stated = stated == [f"num_class:{classes}"]
    require(
        is_stated if objective.startswith("multiclass") else classes == 1 or objective == "custom",
        "LightGBM's objective does not match its classes",
    )


def _integers(tree: dict[str, list[str]], key: str, count: int, low: int, high: int) -> list[int]:
    """`count` of them, each from `low` to below `high`."""
    values = list(map(int, tree[key]))
    require(len(values) == count, f"a tree's {key} has the wrong length")
    is_inside = not values or (low <= min(values) and max(values) < high)
    require(is_inside, f"a tree's {key} is out of range")
    return values


def _check_tree(tree: dict[str, list[str]], columns: int) -> None:
    leaves = len(tree["leaf_value"])
    _integers(tree, "num_leaves", 1, max(leaves, 1), leaves + 1)
    if tree.get("is_linear", ["0"]) != ["0"]:
        terms = sum(_integers(tree, "num_features", leaves, 0, columns + 1))
        _integers(tree, "leaf_features", terms, 0, columns)
        is_whole = len(tree["leaf_coeff"]) == terms and len(tree["leaf_const"]) == leaves
        require(is_whole, "a leaf's linear model is cut short")
    splits = leaves - 1
    [sets] = _integers(tree, "num_cat", 1, 0, leaves)
    if not splits:
        return
    require(all(len(tree[key]) == splits for key in FOR_EACH_SPLIT), "a tree is cut short")
    _integers(tree, "split_feature", splits, 0, columns)
    for side in ("left_child", "right_child"):
        children = _integers(tree, side, splits, -leaves, splits)  # a leaf is negative
        is_forward = all(child < 0 or child > node for node, child in enumerate(children))
        require(is_forward, "a tree's branch leads backwards")
    if sets:
        words = len(tree["cat_threshold"])
        starts = _integers(tree, "cat_boundaries", sets + 1, 0, words + 1)
        require(starts == sorted(starts) and starts[-1] == words, "a tree's level sets overlap")
    for decision, threshold in zip(tree["decision_type"], tree["threshold"], strict=True):
        if int(decision) & 1:  # by level, and the threshold is the number of its set
            require(0 <= float(threshold) < sets, "a tree's level set is out of range")
