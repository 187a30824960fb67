import pytest
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter, OpResolverType

from tests.operator_table import render
from tests.support.needs import require_opencl
from tests.support.tflite_builder import Model


@pytest.fixture(scope="module")
def support():
    return render.survey()


def litert_has(name, version):
    """LiteRT resolves every operator code of a file when it loads it, used or not."""
    model = Model()
    model.code(name, version)
    resolver = OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
    try:
        Interpreter(model_content=model.build(), experimental_op_resolver_type=resolver)
    except ValueError:
        return False
    return True


def test_builtins_have_litert_codes():
    codes = {name: code for name, code in vars(schema.BuiltinOperator).items() if name.isupper()}
    assert {name: code for code, name in enumerate(render.builtins())} == codes


def test_builtins_have_litert_versions():
    ours = render.builtins()
    theirs = {
        name: max((v for v in range(1, version + 3) if litert_has(name, v)), default=0)
        for name, version in ours.items()
    }
    assert ours == theirs


def test_every_builtin_that_litert_runs_has_a_kernel(support):
    assert render.lacking(support) == []


def test_page_is_current(support):
    require_opencl()
    assert render.PAGE.read_text() == render.render(support), (
        "run `python -m tests.operator_table.render`"
    )
