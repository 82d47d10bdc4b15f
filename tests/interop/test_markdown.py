"""markdown-it-py reads users' text on a Markdown page as literal text."""

import json
import random
import string
import unittest

from markdown_it import MarkdownIt

from tests.support.failed_jobs import make_failed_job, make_job_message
from tests.support.program import make_temp_directory, run

TEXTS = [
    "Map(__init__)",
    "_a_ __b__ a_b_ a__b__c *c* **d** ~e~ ~~f~~ `g`",
    "[a](b) ![a](b) [^1] <b>c</b> &amp; &#35; a\\ |a|b| $x$ ##",
    "www.example.com https://example.com <https://example.com>",
    "1. item",
    "2) item",
    "- item",
    "> quote",
    "---",
]


def extract_literal_texts(page: str) -> list[str]:
    """Each code block, and each run of inline text that no markup interrupts."""
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    texts = []
    for block in parser.parse(page):
        if block.type == "fence":
            texts.append(block.content)
        for token in block.children or []:
            if token.type in {"text", "code_inline"}:
                texts.append(token.content)
    return texts


class Markdown(unittest.TestCase):
    def test_names_and_messages_stay_literal(self):
        generator = random.Random(11)
        alphabet = string.punctuation + "__**ab1"
        texts = TEXTS + ["".join(generator.choices(alphabet, k=12)) for _ in range(40)]
        directory = make_temp_directory(self)
        for text in texts:
            job = make_failed_job(name=text)
            (directory / "job.json").write_text(json.dumps(job))
            (directory / "messages.json").write_text(
                json.dumps({"jobMessages": [make_job_message(text)]})
            )
            expected_count = run("diagnose", directory, "--format", "text").stdout.count(text)
            page = run("diagnose", directory, "--format", "markdown").stdout
            self.assertGreaterEqual(expected_count, 2, text)
            self.assertEqual(
                "\n".join(extract_literal_texts(page)).count(text), expected_count, page
            )
