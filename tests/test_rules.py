import importlib
import json

from tests.support import rule_cases
from tests.support.assay_cli import ROOT, assay


def test_every_rule_has_a_test_that_triggers_it():
    for path in ROOT.glob("tests/**/test_*.py"):
        importlib.import_module(".".join(path.relative_to(ROOT).with_suffix("").parts))
    rules = {
        json.loads(line)["rule"]
        for line in assay("explain", "--format", "json").stdout.splitlines()
    }
    # A target's finding on an operator adds the family: "target/armnn-conv2d".
    triggered = {
        rule.split("-")[0] if rule.startswith("target/") else rule for rule in rule_cases.TRIGGERED
    }
    assert triggered == rules


def test_the_rule_reference_is_current():
    reference = assay("explain", "--format", "markdown").stdout
    assert (ROOT / "docs/rules.md").read_text() == reference, (
        "assay explain --format markdown > docs/rules.md"
    )
