"""Random messages from Google's protobuf library, read with and without their descriptors."""

import base64
import json
import random
import unittest

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory, text_format

from tests.support.program import make_temp_directory, run

Field = descriptor_pb2.FieldDescriptorProto

SCHEMA = """
name: "shop.proto" package: "shop" syntax: "proto3"
enum_type { name: "Size" value { name: "NONE" number: 0 } value { name: "HUGE" number: -2 } }
message_type {
  name: "Order"
  field { name: "line" number: 50 label: LABEL_REPEATED type_name: ".shop.Order.Line" }
  field { name: "stock" number: 51 label: LABEL_REPEATED type_name: ".shop.Order.StockEntry" }
  nested_type {
    name: "Line"
    field { name: "size" number: 1 type: TYPE_ENUM type_name: ".shop.Size" }
  }
  nested_type {
    name: "StockEntry" options { map_entry: true }
    field { name: "key" number: 1 type: TYPE_STRING }
    field { name: "value" number: 2 type: TYPE_SINT32 }
  }
}
"""

SCALARS = {
    **dict.fromkeys(["int32", "sint32", "sfixed32"], lambda r: r.randrange(-(2**31), 2**31)),
    **dict.fromkeys(["int64", "sint64", "sfixed64"], lambda r: r.randrange(-(2**63), 2**63)),
    **dict.fromkeys(["uint32", "fixed32"], lambda r: r.randrange(2**32)),
    **dict.fromkeys(["uint64", "fixed64"], lambda r: r.randrange(2**64)),
    "double": lambda r: r.gauss(0, 1e6),
    "float": lambda r: r.randrange(1, 4000) / 8,
    "bool": lambda r: True,
    "string": lambda r: r.choice(["a", "Zürich", "\b\1"]),
    "bytes": lambda r: r.randbytes(3),
}


def make_file():
    file = text_format.Parse(SCHEMA, descriptor_pb2.FileDescriptorProto())
    fields = file.message_type[0].field
    for field in fields:
        field.type = Field.TYPE_MESSAGE
    for name in SCALARS:
        kind = Field.Type.Value(f"TYPE_{name.upper()}")
        fields.add(name=f"one_{name}", number=kind, type=kind)
        fields.add(name=f"all_{name}", number=20 + kind, type=kind, label=Field.LABEL_REPEATED)
    return file


def to_json(value):
    if isinstance(value, list):
        return [to_json(item) for item in value]
    return {"$bytes": base64.b64encode(value).decode()} if isinstance(value, bytes) else value


class Protobuf(unittest.TestCase):
    def setUp(self):
        file = make_file()
        pool = descriptor_pool.DescriptorPool()
        pool.Add(file)
        self.order = message_factory.GetMessageClass(pool.FindMessageTypeByName("shop.Order"))
        self.descriptors = make_temp_directory(self) / "shop.pb"
        self.descriptors.write_bytes(
            descriptor_pb2.FileDescriptorSet(file=[file]).SerializeToString()
        )

    def decode_message(self, spec, message):
        options = ["--descriptor-set", self.descriptors, "--input", "raw", "--context", "outer"]
        done = run("decode", "--coder", spec, *options, stdin=message.SerializeToString())
        return json.loads(done.stdout)

    def test_every_scalar_type_alone_and_repeated(self):
        generator = random.Random(3)
        for _ in range(100):
            fields = {}
            for name in generator.sample(sorted(SCALARS), 6):
                fields[f"one_{name}"] = SCALARS[name](generator)
                fields[f"all_{name}"] = [SCALARS[name](generator) for _ in range(3)]
            expected = {"$type": "Order"} | {key: to_json(item) for key, item in fields.items()}
            self.assertEqual(
                self.decode_message("proto(shop.Order)", self.order(**fields)), expected
            )

    def test_maps_enums_and_nested_messages(self):
        order = self.order(line=[{"size": "HUGE"}, {"size": 9}, {}], stock={"": 0, "nut": -4})
        huge = {"$type": "Size", "$text": "HUGE"}
        lines = [{"$type": "Line", "size": huge}, {"$type": "Line", "size": 9}, {"$type": "Line"}]
        expected = {"$type": "Order", "line": lines, "stock": {"": 0, "nut": -4}}
        self.assertEqual(self.decode_message("proto(shop.Order)", order), expected)

    def test_a_class_name_finds_its_message(self):
        for name in ("com.example.ShopProtos$Order$Line", "example.com/shoppb.Order_Line"):
            decoded = self.decode_message(f"proto({name})", self.order.Line(size=9))
            self.assertEqual(decoded, {"$type": "Line", "size": 9})

    def test_fields_go_by_number_without_a_name(self):
        order = self.order(one_int64=-1, one_string="Zürich", line=[{"size": 1}, {"size": 2}])
        self.assertEqual(
            self.decode_message("proto", order),
            {"3": -1, "9": "Zürich", "50": [{"1": 1}, {"1": 2}]},
        )
