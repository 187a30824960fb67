"""Steps whose nested graphs read values of the main one."""

import numpy as np

from tests.generated.onnx.graph import is_open, rounded, step


@step("If", weight=3)
def branch(g, name, x):
    branches = {"then_branch": g.nested(), "else_branch": g.nested()}
    for nested, operator in zip(branches.values(), ["Add", "Mul"], strict=True):
        nested.output(nested.node(operator, x.index, g.partner(x).index), "float32")
    condition = np.array(g.chance())
    g.add(name, [g.feed(condition, []) if g.chance() else condition], rounded(x), **branches)


@step("Loop", ranks=(2, 3), weight=4)
def loop(g, name, x):
    """Carries a value like `x`, and stacks what it is after each turn."""
    body, turns = g.nested(), g.between(1, 3)
    body.input("int64", [])
    body.output(body.node("Identity", body.input("bool", [])), "bool", [])
    carried = body.node("Tanh", body.node("Add", body.input("float32"), g.partner(x).index))
    body.output(carried, "float32")
    body.output(body.node("Neg", carried), "float32")
    last, stacked = g.node(name, np.int64(turns), np.array(True), x, outputs=2, body=body)
    order = [1, 0, *range(2, x.rank + 1)]
    g.add("Identity", [last], rounded(x))
    # A loop may end early, so only a run tells how many it stacks.
    by_batch = g.node("Transpose", stacked, perm=order)
    g.add("ReduceMax", [by_batch], rounded(x), since=18, moved={"axes": [1]}, keepdims=0)


@step("Scan", ranks=(3, 4), weight=4)
def scan(g, name, x):
    """Sums `x` along axis 1."""
    if is_open(*x.shape[2:]):
        return
    body = g.nested()
    total = body.node("Add", body.input("float32"), body.input("float32"))
    for result in (total, body.node("Identity", total)):
        body.output(result, "float32", [None] * (x.rank - 1))
    first = g.node("Gather", x, np.int64(0), axis=1)
    axes = {"scan_input_axes": [1], "scan_output_axes": [1]}
    results = rounded(x).reshaped(*x.shape[2:]), rounded(x)
    g.add(name, [first, x], *results, body=body, num_scan_inputs=1, **axes)
