"""Protobuf messages declared by their field numbers. With no generated code, any protobuf release works."""

from collections.abc import Mapping
from typing import Any

from google.protobuf import descriptor_pool, message_factory
from google.protobuf.descriptor_pb2 import FieldDescriptorProto, FileDescriptorProto


def message_class(messages: Mapping[str, Mapping[str, tuple[int, str]]]) -> Any:
    """The first message's. Each field is (number, type), where "*" marks a repeated one."""
    schema = FileDescriptorProto(name="declared.proto")
    for message_name, fields in messages.items():
        message = schema.message_type.add(name=message_name)
        for name, (number, declared) in fields.items():
            kind = declared.removeprefix("*")
            field = message.field.add(name=name, number=number)
            field.label = field.LABEL_OPTIONAL if kind == declared else field.LABEL_REPEATED
            if kind in messages:
                field.type, field.type_name = field.TYPE_MESSAGE, f".{kind}"
            else:
                field.type = getattr(FieldDescriptorProto, f"TYPE_{kind.upper()}")
    pool = descriptor_pool.DescriptorPool()
    pool.AddSerializedFile(schema.SerializeToString())
    return message_factory.GetMessageClass(pool.FindMessageTypeByName(next(iter(messages))))
