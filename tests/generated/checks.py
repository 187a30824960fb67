"""What the tests of both formats assert.

ASSAY_SEEDS sets how many valid graphs are run. A tenth as many take each kind of fault.
"""

import os
from itertools import islice

import numpy as np

from tests.support import assay_cli
from tests.support.rule_cases import expect_finding

SEEDS = range(int(os.environ.get("ASSAY_SEEDS", "150")))


def assert_agrees(got, want, value):
    assert (got.shape, got.dtype) == (want.shape, want.dtype)
    if value.exact:
        np.testing.assert_array_equal(got, want)
    else:
        # Inputs are of the order of 1, and so is what a small result has cancelled.
        limit = 1 if value.quant else 1e-4 * max(1, np.abs(want).max())
        np.testing.assert_allclose(got.astype(float), want.astype(float), rtol=0, atol=limit)


def assert_backends_agree(model, arrays, wanted, values):
    for backend in ("reference", "cpu"):
        results = assay_cli.run(model, arrays, backend=backend)
        for got, want, value in zip(results, wanted, values, strict=True):
            assert_agrees(got, want, value)


def assert_one_error_each(faults, name):
    """Returns the faulty graphs."""
    cases = list(islice(faults.planted(name), max(len(SEEDS) // 10, 1)))
    reports = assay_cli.validate_all([graph.model for _, graph, _, _ in cases])
    for (seed, _, rule, location), report in zip(cases, reports, strict=True):
        print("seed", seed)
        expect_finding(report, rule, **location)
    return [graph for _, graph, _, _ in cases]
