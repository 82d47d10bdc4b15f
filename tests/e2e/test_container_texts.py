"""Sample files of plain text and columns, as programs write them and people save them."""

from tests.e2e.test_container_layouts import (
    T0,
    T1,
    TRACE,
    A,
    B,
    ContainerTest,
    encode_lines,
    print_go,
    print_java,
)
from tests.support.layouts import PREFIX
from tests.support.program import run
from tests.support.sample_files import print_element


class Texts(ContainerTest):
    def test_as_editors_save_it(self):
        text = encode_lines(print_element("1"), "", print_java("2"), print_go("3"))
        expected = [(print_element("1"), None), (print_java("2"), None), (print_go("3"), None)]
        for content in (
            "\ufeff" + text.replace("\n", "\r\n"),
            text.rstrip(),
            text.encode("utf-16"),
        ):
            self.assert_samples(content, expected)

    def test_as_it_is_pasted_or_saved_with_cr(self):
        for count in (2, 5000):
            texts = [print_java(n) for n in range(count)]
            table = encode_lines("id,element,error", *(f'{A},"{text}",' for text in texts))
            for clean in (table, encode_lines(*(f"{A} {text}" for text in texts))):
                for content in (clean.replace("\n", "\r"), f"```text\n{clean}```\n"):
                    self.assert_samples(content, [(text, A) for text in texts])
            for above in ("sep=,\n", "Sample,,Failure\n", "Sample,Sample,Failure\n"):
                self.assert_samples(above + table, [(text, A) for text in texts])

    def test_cr_lines_around_a_cell_with_lfs(self):
        content = (
            f'id,element,error\r{A},"{print_java(1)}",\r{A},"{print_java(2)}","a.BadError: x\ny"\r'
        )
        self.assert_samples(content, [(print_java(1), A), (print_java(2), A, "a.BadError: x\ny")])

    def test_a_value_with_labelled_lines_is_no_yaml(self):
        text = print_java('id: 1\nnote: "(none)"\n')
        self.assert_samples(encode_lines(f"PCollection: {A}", f"Element: {text}"), [(text, A)])

    def test_a_cr_within_a_value_stays(self):
        self.assert_samples(print_java("a\rb"), [(print_java("a\rb"), None)])

    def test_no_break_spaces_are_named_unless_they_are_the_values(self):
        for text in (print_java(1), print_element("1"), print_go(1)):
            pasted = text.replace(" ", "\xa0")
            for content in (encode_lines(text, pasted), encode_lines({"e": pasted})):
                self.assertIn(
                    "U+00A0", run("samples", self.write_directory(content), expect=3).stderr
                )
        self.assert_samples(encode_lines(print_java("a\xa0b")), [(print_java("a\xa0b"), None)])

    def test_escaped_columns_are_told_from_values_with_backslashes(self):
        rows = [(print_element(repr("a\n b\\")), ""), (print_java("{\n  a: 1\n}"), TRACE)]
        escapes = str.maketrans({"\\": "\\\\", "\n": "\\n"})
        content = encode_lines(
            *(f"{A}\t" + "\t".join(c.translate(escapes) for c in row) for row in rows)
        )
        self.assert_samples(content, [(rows[0][0], A), (rows[1][0], A, TRACE)])
        raw = [rows[0][0], print_java('{"a": "x\\n y"}'), print_java("C:\\new")]
        self.assert_samples(
            encode_lines(*(f"{A}\t{text}" for text in raw)), [(text, A) for text in raw]
        )

    def test_yaml_is_reported(self):
        values = [f"'{text}'" for text in (print_java(1), print_element("1"), print_go(1))]
        for value in (
            *values,
            f"|-\n    {print_java(1)}",
            f"|-\n    {print_go(1)}",
            print_go("a\n    b"),
        ):
            content = encode_lines(f"- id: {A}", f"  element: {value}")
            done = run("samples", self.write_directory(content), expect=3)
            self.assertIn("layout that dfpeek cannot read", done.stderr)

    def test_elements_of_several_lines(self):
        for texts in (
            [print_java("Row: \nid:1\n\nname:(x\n"), print_java("2")],
            [print_go("KV<a,line one\nline two>"), print_go("one\ntwo"), print_go("3")],
            [print_element("array([[1, 2],\n       [3, 4]])"), "(1, 2)", print_element("2")],
        ):
            self.assert_samples(encode_lines(*texts), [(text, None) for text in texts])
            rows = [f"{A}\t{T0}\t{text}" for text in texts]
            self.assert_samples(encode_lines(*rows), [(text, A) for text in texts])

    def test_the_consoles_wrapped_examples(self):
        text = (
            "(b'a', 1709730326.152, (GloblWindow,), PaneInfo(first: True, last: True,\n"
            "timing: UNKNOWN, index: 0, nonspeculative_index: 0))\n"
            f"{PREFIX}TimestampedValueInGlobalWindow{{value=KV{{way, [21]}},\n"
            "timestamp=294247-01-09T04:00:54.775Z, pane=PaneInfo{isFirst=true, isLast=true, "
            "timing=ON_TIME, index=0, onTimeIndex=0}}\n"
        )
        self.assertEqual([r["value"] for r in self.read(text)], [{"$bytes": "YQ=="}, ["way", [21]]])

    def test_labelled_lines(self):
        text = encode_lines(f"Element: {print_element('1')}", f"PCollection: {A}", "")
        text += encode_lines(
            f"Element: {print_element('2')}", f"PCollection: {B}", f"Error: {TRACE}"
        )
        self.assert_samples(text, [(print_element("1"), A), (print_element("2"), B, TRACE)])

    def test_columns_that_nothing_quotes(self):
        for mark in ("\t", ",", " | "):
            rows = [
                ("pcollection", "element", "error"),
                (A, print_element("1"), ""),
                (B, print_java("2"), TRACE),
            ]
            expected = [(print_element("1"), A), (print_java("2"), B, TRACE)]
            self.assert_samples(encode_lines(*map(mark.join, rows)), expected)

    def test_a_table_as_a_spreadsheet_saves_it(self):
        rows = ["pcollection,element,error", f'{A},"{print_java(1)}",', f'{B},"{print_java(2)}",']
        for table in (["Samples,,", ",,", *rows], [*rows, ",,"], [row + "," for row in rows]):
            self.assert_samples(encode_lines(*table), [(print_java(1), A), (print_java(2), B)])

    def test_a_go_value_with_commas_is_no_table(self):
        texts = [print_go(f"GW-1,{T0},170"), print_go(f"GW-2,{T1},9")]
        self.assert_samples(encode_lines(*texts), [(text, None) for text in texts])

    def test_a_trace_in_the_elements_own_text(self):
        row = {"p": A, "m": f"{PREFIX}{print_element('1')}\n{TRACE}"}
        self.assert_samples(encode_lines(row), [(PREFIX + print_element("1"), A, TRACE)])
