import json
import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlencode

import psutil
import pytest
from cohorts import cohort
from flask import Flask
from served_page import as_file, facts, press, role_of, run_quickly, start, upload

from panelist.data.reading.formats.size_limits import FILE_BYTES
from panelist.errors import InputError
from panelist.web.access import Access
from panelist.web.server import serve

MARKUP = "<img src=x onerror=alert(1)>"


def test_it_listens_on_the_loopback_address_alone(server):
    assert re.fullmatch(r"http://127\.0\.0\.1:\d+/\?token=[\w-]{40,}", server.address)
    sockets = psutil.Process(server.process.pid).net_connections("inet")
    assert {each.laddr for each in sockets if each.status == "LISTEN"} == {
        ("127.0.0.1", server.port)
    }


@pytest.mark.parametrize(
    "request_line", ["GET /", "GET /?token=é", "GET /static/page.js", "GET /x", "POST /studies"]
)
def test_every_request_needs_the_token(server, request_line):
    method, path = request_line.replace("é", "%C3%A9").split()
    for cookie in ("", f"panelist-{server.port}=wrong"):
        assert server.ask(method, path, Cookie=cookie)[0] == 401


def test_the_token_becomes_a_cookie_that_scripts_cannot_read(page, server):
    assert page.url == server.origin + "/"
    assert page.reload().status == 200
    assert page.evaluate("document.cookie") == ""
    page.context.clear_cookies()
    assert page.reload().status == 401


def test_the_address_given_to_a_browser_works_once():
    app, access = Flask(__name__), Access(8000)
    app.get("/")(lambda: "in")
    access.guard(app)
    address = access.single_use_address()
    assert [app.test_client().get(address).status_code for _ in range(2)] == [200, 401]


def test_a_foreign_host_or_origin_is_refused_even_with_the_token(server):
    path = f"/?token={server.token}"
    assert server.ask("GET", path, Origin=server.origin)[0] == 200
    assert server.ask("GET", path, Host=f"example.test:{server.port}")[0] == 403
    for origin in ("http://example.test", "null", server.origin + "0"):
        assert server.ask("GET", path, Origin=origin)[0] == 403


def test_a_page_on_another_port_cannot_act_with_the_cookie(page, server, tmp_path):
    action = f"{server.origin}/examples/alzheimer"
    (tmp_path / "index.html").write_text(
        f'<form method="post" action="{action}"><button>Go</button></form>'
        f'<a href="{server.origin}/">Look</a>'
    )
    before = set(server.folder.iterdir())
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as other:
        threading.Thread(target=other.serve_forever, args=[0.05], daemon=True).start()
        for control in ("button", "a"):
            page.goto(f"http://127.0.0.1:{other.server_port}/")
            with page.expect_navigation() as navigation:
                page.click(control)
            assert navigation.value.status == 403
        other.shutdown()
    assert set(server.folder.iterdir()) == before


def test_names_become_neither_paths_nor_markup_and_files_stay_private(page, server, tmp_path):
    people = cohort().rename(columns={"m0": MARKUP, "status": f"'\"{MARKUP}"})
    upload(page, as_file(f"../../{MARKUP}.csv", people.replace("case", f"a{MARKUP}")))
    assert page.inner_text("h1") == "_img src=x onerror=alert(1)_.csv"
    page.get_by_text("Rename").click()
    page.get_by_label("Name", exact=True).fill(MARKUP)
    press(page, "Save the name")
    assert page.inner_text("h1") == MARKUP
    press(page, MARKUP)
    assert page.locator("img").count() == 0
    run_quickly(page)
    folder, screen = server.folder_of(page), page.url
    for address in (screen, f"{screen}/report", f"{screen}/delete", server.origin):
        page.goto(address)
        assert MARKUP in page.inner_text("body") and page.locator("img").count() == 0
    assert {each.name for each in folder.iterdir()} == {
        "files",
        "columns.json",
        "page.json",
        "card.html",
        "study",
    }
    assert list(server.folder.parent.iterdir()) == [server.folder]
    assert not any(each.stat().st_mode & 0o077 for each in (server.folder, *folder.rglob("*")))

    (outside := tmp_path / "outside.html").write_text("private")
    (folder / "study/report.html").unlink()
    (folder / "study/report.html").symlink_to(outside)
    for path in (
        f"/studies/{folder.name}/report",
        "/studies/%2E%2E/report",
        "/static/../access.py",
    ):
        assert server.ask("GET", path)[0] == 404


def test_no_path_or_address_is_taken_from_the_browser(page, server, tmp_path):
    upload(page, as_file("cohort.csv", cohort()))
    folder = server.folder_of(page)
    for name in ("scheduler", "config", "samples", "out", "pipelines"):
        assert page.locator(f"[name={name}]").count() == 0
        for fields in ({name: tmp_path}, {"answer": json.dumps({name: str(tmp_path)})}):
            status, text = server.ask("POST", f"/studies/{folder.name}/settings", urlencode(fields))
            assert status == 400 and "takes no setting" in text
        assert server.ask("POST", f"/studies/{folder.name}/outcome", f"{name}=x")[0] == 400
    assert json.loads((folder / "page.json").read_text())["options"] == {}


def test_a_name_with_an_at_sign_is_a_column_and_never_a_file_to_read(page, tmp_path):
    (names := tmp_path / "names.txt").write_text("m0\nm1")
    start(page, cohort().rename(columns={"m5": f"@{names}"}))
    role_of(page, f"@{names}").select_option("exclude")
    press(page, "Apply the changes")
    assert facts(page)[1] == "11"


def test_an_upload_beyond_the_readers_limit_is_refused_unread(server):
    status, text = server.ask("POST", "/studies", **{"Content-Length": str(FILE_BYTES + 1)})
    assert status == 400 and f"more than {FILE_BYTES:,} bytes" in text


def test_a_folder_or_port_in_use_is_refused(server, tmp_path, monkeypatch):
    monkeypatch.setattr("os.umask", lambda mask: mask)
    with pytest.raises(InputError, match="Another page is using"):
        serve(server.folder, 0, False, print)
    with pytest.raises(InputError, match="another --port"):
        serve(tmp_path, server.port, False, print)
