"""The compiled loop of a forest's predictions."""

from infolens.core.arrays import Array, Floats
from infolens.core.compiled import kernel


@kernel(boundscheck=True)  # The nodes may come from a damaged file.
def add_answers(
    inputs: Array,
    feature: Array,
    threshold: Floats,
    children: Array,
    values: Floats,
    outputs: Array,
    starts: Array,
    totals: Floats,
) -> None:
    """Add to each row's `totals` the answer of its leaf in one `Tree`."""
    for row in range(len(inputs)):
        parent, node = -1, 0
        while node > parent:  # A child comes after its parent, so every walk ends.
            parent, node = node, children[node, int(inputs[row, feature[node]] > threshold[node])]
        for entry in range(starts[node], starts[node + 1]):
            totals[row, outputs[entry]] += values[entry]
