"""NumPy arrays as the service carries them."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

_LENGTH_BYTES = 4


def encode(name: str, value: ArrayLike) -> tuple[dict[str, Any], bytes]:
    """A TensorHeader's fields, and the data."""
    array = np.asarray(value)
    if array.dtype.kind in "OSUT":
        texts = [item.encode() if isinstance(item, str) else item for item in array.flat]
        if not all(isinstance(text, bytes) for text in texts):
            raise TypeError(f"input {name!r} holds objects that are neither str nor bytes")
        dtype = "string"
        data = b"".join(len(text).to_bytes(_LENGTH_BYTES, "little") + text for text in texts)
    else:
        dtype = array.dtype.name
        data = (array.byteswap() if array.dtype.byteorder == ">" else array).tobytes()
    return {"name": name, "dtype": dtype, "shape": array.shape, "size_bytes": len(data)}, data


def decode(header: Any, data: bytearray) -> NDArray[Any]:
    """Strings come as objects of type bytes, and bfloat16 as float32."""
    shape = tuple(header.shape)
    if header.dtype == "bfloat16":
        words = np.frombuffer(data, "<u2").astype("<u4") << 16
        return np.ndarray(shape, "<f4", words)
    if header.dtype != "string":
        return np.ndarray(shape, np.dtype(header.dtype), data)
    texts, end = np.empty(math.prod(shape), object), 0
    for index in range(texts.size):
        start = end + _LENGTH_BYTES
        end = start + int.from_bytes(data[end:start], "little")
        texts[index] = bytes(data[start:end])
    return texts.reshape(shape)
