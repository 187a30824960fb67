"""The service's messages, in a pool of their own so that they clash with no other package's."""

from importlib import resources
from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

_POOL = descriptor_pool.DescriptorPool()
_DESCRIPTORS = resources.files(__package__).joinpath("descriptors.pb").read_bytes()
for _file in descriptor_pb2.FileDescriptorSet.FromString(_DESCRIPTORS).file:
    _POOL.Add(_file)


def message_type(name: str) -> Any:
    """`name` is within the package "assay"."""
    return message_factory.GetMessageClass(_POOL.FindMessageTypeByName(f"assay.{name}"))
