"""Java and Go print strings without quotes, so `profile` and `diff` must not state a type that the
text only suggests."""

import json

from tests.e2e.test_container_layouts import A, ContainerTest, print_go, print_java
from tests.support.program import read_records, run
from tests.support.sample_files import SampledElement, encode_response, print_element

# All of these are strings in the pipeline.
US_CODES = [str(94100 + number % 2) for number in range(60)]
UK_CODES = [f"SW{number % 2}" for number in range(60)]
# Each has a function that prints a string in an element, and the string's path.
UNQUOTED_FORMS = [
    (lambda code: print_java(f"Address{{zip={code}}}"), "value.zip"),
    (lambda code: print_go(f"map[zip:{code}]"), "value.zip"),
    (print_java, "value"),
]


class UnquotedTypes(ContainerTest):
    def write_run(self, texts):
        return self.write_directory(encode_response({A: map(SampledElement, texts)}))

    def get_change_kinds(self, old, new):
        return [(change["kind"], change["path"]) for change in read_records("diff", old, new)]

    def get_field(self, source, path):
        (profile,) = read_records("profile", source)
        return next(field for field in profile["fields"] if field["path"] == path)

    def test_a_string_of_digits_is_no_type_change(self):
        for print_code, path in UNQUOTED_FORMS:
            for codes in (UK_CODES, US_CODES[:30] + UK_CODES[:30], ["true"] * 60):
                old, new = (self.write_run(map(print_code, one)) for one in (US_CODES, codes))
                self.assertEqual(self.get_change_kinds(old, new), [("top_value", path)])
                text = " ".join(run("diff", old, new).stdout.split())
                self.assertIn(f"whether the type changed is unknown: {path} of {A}", text)

    def test_a_string_that_does_not_split_is_no_type_change(self):
        old = self.write_run([print_java("Note{tags=[a]}")] * 60)
        new = self.write_run([print_java("Note{tags=a}")] * 60)
        self.assertNotIn(("type", "value.tags"), self.get_change_kinds(old, new))

    def test_a_profile_marks_the_inferred_type_also_of_an_export(self):
        for print_code, path in UNQUOTED_FORMS:
            source = self.write_run(map(print_code, US_CODES + UK_CODES))
            export = self.write_directory(run("samples", source, "--format=jsonl").stdout)
            for one in (source, export):
                self.assertIs(self.get_field(one, path)["type_inferred"], True)
            self.assertIn("reads as integer 50%, string 50%", run("profile", source).stdout)

    def test_quotes_make_a_type_certain(self):
        forms = [
            (lambda code: print_element(repr({"zip": code})), "value.zip"),
            (lambda code: print_java(f"KV{{7, {json.dumps({'zip': code})}}}"), "value[1].zip"),
        ]
        for print_code, path in forms:
            old = self.write_run(print_code(int(code)) for code in US_CODES)
            new = self.write_run(map(print_code, US_CODES))
            self.assertIn(("type", path), self.get_change_kinds(old, new))
            self.assertIs(self.get_field(old, path)["type_inferred"], False)

    def test_a_coder_makes_a_type_certain(self):
        source = self.write_run(map(print_java, US_CODES))
        for coder, expected in (("varint", "integer"), ("utf8", "string")):
            (profile,) = read_records("profile", source, "--coder", coder)
            field = profile["fields"][0]
            self.assertEqual((field["type"], field["type_inferred"]), (expected, False))
