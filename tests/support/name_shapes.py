"""Shapes that the names of sample files may have, since Google does not publish them."""

import base64
import hashlib
import random
from collections.abc import Callable
from datetime import UTC, datetime

START_SECONDS = 1_772_443_200
STEP_WORDS = ["Read", "ParseJson", "Window", "GroupByKey", "Combine", "Format", "Write"]


def hash_number(number: int) -> str:
    return hashlib.md5(b"%d" % number).hexdigest()


def format_file_time(number: int, pattern: str) -> str:
    return datetime.fromtimestamp(START_SECONDS + 47 * number, UTC).strftime(pattern)


def make_step_name(number: int) -> str:
    return "{}{}-{}.out0".format(*random.Random(number).choices(STEP_WORDS, k=2), number)


def make_random_text(number: int, alphabet: str) -> str:
    return "".join(random.Random(number).choices(alphabet, k=12))


# Each makes the name of file `n`, and almost never the same for two files.
NAME_SHAPES: dict[str, Callable[[int], str]] = {
    "counter": lambda n: f"samples-{n:07}.pb",
    "unpadded counter": lambda n: f"{n}",
    "descending counter": lambda n: f"{10**9 - 13 * n}.pb",
    "timestamp": lambda n: format_file_time(n, "%Y-%m-%dT%H:%M:%SZ.pb"),
    "dated directories": lambda n: format_file_time(n, "%Y/%m/%d/%H/") + hash_number(n)[:8],
    "hash": hash_number,
    "uuid directories": lambda n: f"{hash_number(n)[:8]}-{hash_number(n)[8:12]}/samples.pb",
    "base64": lambda n: base64.urlsafe_b64encode(bytes.fromhex(hash_number(n))).decode(),
    "long prefix": lambda n: "a1/" * 200 + f"{n:06}",
    "workers": lambda n: f"harness-{hash_number(n % 12)[:4]}/{START_SECONDS + 6 * n}.pb",
    "flat workers": lambda n: f"harness-{n % 3}-{n // 3:06}.pb",
    "steps": lambda n: f"{make_step_name(n % 40)}/{hash_number(n)}",
    "skewed": lambda n: f"w{int(random.Random(n).paretovariate(0.7))}/{n:08}",
    "cyrillic": lambda n: f"шаг-{'абвгдежзик'[n % 10]}/{n}",
    "cjk": lambda n: "".join(chr(0x4E00 + byte * 11) for byte in bytes.fromhex(hash_number(n))[:5]),
    "punctuation": lambda n: (
        make_random_text(n, ' !"#%&+-./\\~\x7fé\ud7ff\ue000😀\U0010fffd') + "x"
    ),
}
