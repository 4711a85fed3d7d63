"""Who may use the page: the browser that was given the token, and no other site in it."""

import secrets

from flask import Flask, Response, g, request

HOST = "127.0.0.1"
# The report's bars and scales are placed by style attributes.
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src data:; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
REPORT_POLICY = (
    "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:; "
    "form-action 'none'; base-uri 'none'; frame-ancestors 'none'"
)
HEADERS = {
    "Content-Security-Policy": POLICY,
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Access:
    def __init__(self, port: int) -> None:
        self._port, self._token = port, secrets.token_urlsafe(32)
        self._cookie = f"panelist-{port}"  # a browser shares cookies between ports
        self._hosts = {f"{name}:{port}".removesuffix(":80") for name in (HOST, "localhost")}
        self._single_use: set[str] = set()

    def address(self) -> str:
        return f"http://{HOST}:{self._port}/?token={self._token}"

    def single_use_address(self) -> str:
        """For starting a browser, whose command line other users of the machine can read."""
        self._single_use.add(token := secrets.token_urlsafe(32))
        return f"http://{HOST}:{self._port}/?token={token}"

    def guard(self, app: Flask) -> None:
        app.before_request(self._check)
        app.after_request(self._add_headers)

    def _check(self) -> Response | None:
        host, origin = request.headers.get("Host"), request.headers.get("Origin")
        if host not in self._hosts or origin not in (None, f"http://{host}"):
            return _refusal(403, "This page answers only at its own address.")
        token = request.args.get("token", "")
        if token in self._single_use or self._is_token(token):
            self._single_use.discard(token)
            g.gets_cookie = True
            return None
        if not self._is_token(request.cookies.get(self._cookie, "")):
            return _refusal(401, "Open the whole address that panelist printed when it started.")
        # To a cookie, a page on another port of this machine is the same site.
        if request.headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin"):
            return _refusal(403, "Another site cannot use this page. Open its address yourself.")
        return None

    def _is_token(self, text: str) -> bool:
        return secrets.compare_digest(text.encode(), self._token.encode())

    def _add_headers(self, response: Response) -> Response:
        if g.get("gets_cookie"):
            response.set_cookie(self._cookie, self._token, httponly=True, samesite="Strict")
        for name, value in HEADERS.items():
            response.headers.setdefault(name, value)
        return response


def _refusal(status: int, text: str) -> Response:
    return Response(text, status, mimetype="text/plain")
