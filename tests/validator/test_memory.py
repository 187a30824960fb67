from tests.benchmarks.validation_speed import dense_chain, validate

MB = 10**6


def test_weights_and_drivers_are_not_in_memory_together(tmp_path):
    small, large = tmp_path / "small", tmp_path / "large"
    small.write_bytes(dense_chain(1, 4, share_weights=False))
    size = large.write_bytes(dense_chain(1000, 158, share_weights=False))
    # A GPU's driver can take more than 64 MB on its own.
    with_drivers = validate(small)[1]
    assert validate(large)[1] <= max(size + 64 * MB, with_drivers + 32 * MB)
