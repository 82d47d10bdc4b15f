"""Failures, spelled as Google's services spell them."""

from tests.support.loopback_http import Reply, make_json_reply

STATUSES = {
    400: "INVALID_ARGUMENT",
    401: "UNAUTHENTICATED",
    403: "PERMISSION_DENIED",
    404: "NOT_FOUND",
    429: "RESOURCE_EXHAUSTED",
    503: "UNAVAILABLE",
}


def make_api_error(code: int, message: str, status: str | None = None) -> Reply:
    status = status or STATUSES.get(code, "INTERNAL")
    return make_json_reply({"error": {"code": code, "message": message, "status": status}}, code)


def make_storage_error(code: int, message: str, reason: str) -> Reply:
    errors = [{"message": message, "domain": "global", "reason": reason}]
    return make_json_reply({"error": {"code": code, "message": message, "errors": errors}}, code)


def make_media_error(code: int, message: str) -> Reply:
    return Reply(code, message.encode(), {"Content-Type": "text/html; charset=UTF-8"})


def make_oauth_error(code: str, description: str) -> Reply:
    return make_json_reply({"error": code, "error_description": description}, 400)
