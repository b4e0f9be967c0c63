"""Saying what is wrong with a request: as JSON to the page's script, and as a page to people."""

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from starlette.exceptions import HTTPException

from socialpref.base.text import printable
from socialpref.report.markup import templates
from socialpref.web.shelves import NoSuchGameError


def refusal(path: str, status: int, message: str) -> Response:
    if path.startswith("/api/"):
        return JSONResponse({"error": printable(message)}, status)
    page = templates(__package__).get_template("error.html")
    return HTMLResponse(page.render(status=status, message=message, review=None), status)


def from_error(request: Request, error: Exception) -> Response:
    status, message = 404 if isinstance(error, NoSuchGameError) else 400, str(error)
    if isinstance(error, HTTPException):
        status, message = error.status_code, error.detail
        message = "there is nothing at this address" if message == "Not Found" else message
    elif isinstance(error, RequestValidationError):
        first = error.errors()[0]
        message = f"{first['loc'][-1]}: {first['msg']}"
    return refusal(request.scope["path"], status, message)
