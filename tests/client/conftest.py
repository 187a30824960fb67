import pytest

from tests.support.tflite_builder import Model


@pytest.fixture
def save(tmp_path):
    """Writes a model into the test's folder."""

    def write(model: Model, name="model.tflite"):
        (tmp_path / name).write_bytes(model.build())
        return tmp_path / name

    return write
