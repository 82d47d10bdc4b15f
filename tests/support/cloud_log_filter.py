"""The subset of Cloud Logging's query language that the scripted server evaluates.

As in the service, NOT binds tightest, then OR, then AND; text comparisons ignore letter case; and
a comparison with a missing field is false.
"""

import operator
import re
from collections.abc import Callable, Iterator
from datetime import datetime
from functools import lru_cache
from typing import Any
from urllib.parse import unquote

from tests.support.loopback_http import Json

type Predicate = Callable[[Json], bool]

MAX_FILTER_LENGTH = 20_000
SEVERITIES = [
    *("DEFAULT", "DEBUG", "INFO", "NOTICE", "WARNING"),
    *("ERROR", "CRITICAL", "ALERT", "EMERGENCY"),
]
ENTRY_FIELDS = {
    *("insertId", "logName", "resource", "labels", "severity", "timestamp"),
    *("textPayload", "jsonPayload", "protoPayload"),
}
COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    ":": operator.contains,
}
TOKEN = re.compile(r'\s*("(?:[^"\\\n]|\\["\\])*"|[<>!]=|[()<>=:]|[A-Za-z_][\w.]*)')


class FilterError(ValueError):
    pass


@lru_cache(maxsize=100_000)
def parse_time(text: str) -> datetime:
    return datetime.fromisoformat(text)


def iterate_strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for child in value.values() if isinstance(value, dict) else value:
            yield from iterate_strings(child)


def unquote_token(token: str) -> str:
    return re.sub(r"\\(.)", r"\1", token[1:-1]) if token.startswith('"') else token


def compile_comparison(field: str, sign: str, literal: str) -> Predicate:
    path = field.split(".")
    if path[0] not in ENTRY_FIELDS:
        raise FilterError(f"Field not found: '{path[0]}'.")
    converters: dict[str, Callable[[str], Any]] = {
        "severity": lambda name: SEVERITIES.index(name.upper()),
        "timestamp": parse_time,
    }
    convert, compare = converters.get(field, str.casefold), COMPARISONS[sign]
    try:
        bound = convert(literal)
    except ValueError as error:
        raise FilterError(f"Invalid value '{literal}' for {field}.") from error

    def matches(entry: Json) -> bool:
        value: Any = entry
        for key in path:
            value = value.get(key) if isinstance(value, dict) else None
        return isinstance(value, str) and compare(convert(value), bound)

    return matches


class Parser:
    def __init__(self, text: str) -> None:
        self.tokens: list[str] = []
        offset = 0
        while text[offset:].strip():
            match = TOKEN.match(text, offset)
            if not match:
                raise FilterError(f"Unparseable filter: syntax error at column {offset}.")
            self.tokens.append(match[1])
            offset = match.end()
        self.tokens.reverse()

    def accept(self, token: str) -> bool:
        return self.tokens[-1:] == [token] and bool(self.tokens.pop())

    def expect(self, token: str) -> None:
        if not self.accept(token):
            raise FilterError(f"Unparseable filter: expected '{token}'.")

    def pop_operand(self) -> str:
        if not self.tokens or self.tokens[-1] in ("(", ")", "AND", "OR", "NOT", *COMPARISONS):
            raise FilterError("Unparseable filter: expected a field or a value.")
        return self.tokens.pop()

    def parse_conjunction(self) -> Predicate:
        terms = [self.parse_disjunction()]
        while self.accept("AND") or self.tokens[-1:] not in ([], [")"]):
            terms.append(self.parse_disjunction())
        return lambda entry: all(term(entry) for term in terms)

    def parse_disjunction(self) -> Predicate:
        terms = [self.parse_term()]
        while self.accept("OR"):
            terms.append(self.parse_term())
        return terms[0] if len(terms) == 1 else lambda entry: any(term(entry) for term in terms)

    def parse_term(self) -> Predicate:
        if self.accept("NOT"):
            negated = self.parse_term()
            return lambda entry: not negated(entry)
        if self.accept("("):
            group = self.parse_conjunction()
            self.expect(")")
            return group
        if self.accept("log_id"):
            self.expect("(")
            suffix = "/logs/" + unquote_token(self.pop_operand())
            self.expect(")")
            return lambda entry: unquote(entry.get("logName", "")).endswith(suffix)
        operand = self.pop_operand()
        if self.tokens and self.tokens[-1] in COMPARISONS:
            sign = self.tokens.pop()
            return compile_comparison(operand, sign, unquote_token(self.pop_operand()))
        needle = unquote_token(operand).casefold()
        return lambda entry: any(needle in text.casefold() for text in iterate_strings(entry))


def compile_filter(text: str) -> Predicate:
    """Raises FilterError for a filter that the service rejects."""
    if len(text) > MAX_FILTER_LENGTH:
        raise FilterError(f"The filter is longer than {MAX_FILTER_LENGTH} characters.")
    parser = Parser(text)
    predicate = parser.parse_conjunction() if parser.tokens else lambda entry: True
    if parser.tokens:
        raise FilterError("Unparseable filter: unbalanced ')'.")
    return predicate
