"""Declares the tests that trigger a rule, so that a rule without one can be noticed.

@triggers("op/conv2d", operator=0, says="3 channels")
def test_filter_depth_does_not_divide_channels():
    return model_with_that_fault()
"""

import functools

import pytest

from tests.support import assay_cli

# Filled when test modules are imported.
TRIGGERED = set()


def covers(*rules):
    """For a test that asserts these rules' findings itself."""
    TRIGGERED.update(rules)
    return lambda test: test


def expect_finding(report, rule, severity="ERROR", says="", **location):
    """The report has this finding, and no other of its severity, and no other error."""
    found = assay_cli.findings(report, severity)
    assert [finding["rule"] for finding in found] == [rule], report.get("findings")
    assert report["valid"] == (severity != "ERROR"), report["findings"]
    assert says in found[0]["message"]
    assert found[0]["hint"]
    assert {key: found[0].get("location", {}).get(key) for key in location} == location


def triggers(rule, severity="ERROR", says="", flags=(), **location):
    """The test returns a model whose report must pass `expect_finding`."""

    def decorate(make_model):
        TRIGGERED.add(rule)

        @functools.wraps(make_model)
        def test(*args, **kwargs):
            report = assay_cli.validate(make_model(*args, **kwargs), *flags)
            expect_finding(report, rule, severity, says, **location)

        return test

    return decorate


def refuses_request(rule, says="", flags=()):
    """The test returns a model and inputs, which `assay run` must refuse under `rule`."""

    def decorate(make_request):
        TRIGGERED.add(rule)

        @functools.wraps(make_request)
        def test(*args, **kwargs):
            try:
                assay_cli.run(*make_request(*args, **kwargs), *flags)
            except assay_cli.RunError as error:
                assert rule in str(error) and says in str(error), str(error)
            else:
                raise AssertionError("the request was accepted")

        return test

    return decorate


def fault_table(make_model, cases, severity="ERROR"):
    """A test for each `name: (rule, plant)` or `name: (rule, plant, location)`.

    `plant` changes a model from `make_model`, whose report must then pass `expect_finding`.
    """
    TRIGGERED.update(case[0] for case in cases.values())

    @pytest.mark.parametrize("name", cases)
    def test(name):
        rule, plant, *location = cases[name]
        model = make_model()
        plant(model)
        expect_finding(assay_cli.validate(model), rule, severity, **dict(*location))

    return test
