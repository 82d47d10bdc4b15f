"""`dfpeek logs --limit` requests only the pages that it needs."""

from tests.support.cloud_case import CloudCase
from tests.support.live_jobs import JOB_ID, make_entry, make_job

ENTRY_COUNT = 3000


class LogsLimit(CloudCase):
    fixtures: list[str] | None = []  # noqa: RUF012

    def setUp(self) -> None:
        super().setUp()
        self.texts = [f"crate {index} is late" for index in range(ENTRY_COUNT)]
        logs = [
            make_entry(text, (ENTRY_COUNT - index) / 1000, severity="WARNING")
            for index, text in enumerate(self.texts)
        ]
        self.cloud.add_job(make_job(), logs=logs)

    def get_texts(self, *options: str) -> list[str]:
        return [record["text"] for record in self.records("logs", JOB_ID, *options)]

    def test_a_limit_within_the_first_page_takes_one_request(self):
        self.assertEqual(self.get_texts("--limit", "20"), self.texts[-20:])
        self.assertEqual(len(self.cloud.get_requests("logs")), 1)

    def test_a_limit_beyond_the_first_page_takes_two_requests(self):
        self.assertEqual(self.get_texts("--limit", "1200"), self.texts[-1200:])
        self.assertEqual(len(self.cloud.get_requests("logs")), 2)

    def test_older_pages_are_read_if_the_first_has_too_few_matches(self):
        expected = [self.texts[index] for index in (1777, 2777)]
        self.assertEqual(self.get_texts("--limit", "2", "--grep", r"\d7{3}"), expected)

    def test_a_refresh_prints_no_entry_older_than_the_first_ones(self):
        texts = self.get_texts("--limit", "3", "--follow", "--duration", "3s")
        self.assertEqual(texts, self.texts[-3:])
