"""A running `panelist serve`, and a user's steps on its page."""

import http.client
import re
import shlex
import subprocess
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import psutil
from cohorts import COMMAND, QUICK
from typer.testing import CliRunner

from panelist.cli.main import app

FLAG = re.compile(r"(?<![\w-])--[a-z]|`")
ENDLESS = QUICK | {"permutations": 100_000}  # quick to plan, and still running when a test acts


class Server:
    def __init__(self, folder):
        self.folder = folder
        arguments = ["serve", "--dir", folder, "--port", "0", "--no-browser"]
        self.process = subprocess.Popen([*COMMAND, *arguments], stdout=subprocess.PIPE, text=True)
        self.address = self.process.stdout.readline().strip()
        parts = urlsplit(self.address)
        self.port, self.origin = parts.port, f"http://{parts.netloc}"
        self.token = parts.query.removeprefix("token=")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with self.process:
            self.process.kill()

    def ask(self, method, path, body=None, **headers):
        """The status and text of one request, with the cookie unless another is given."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port)
        own = {"Cookie": f"panelist-{self.port}={self.token}"}
        own["Content-Type"] = "application/x-www-form-urlencoded"
        connection.request(method, path, body, own | headers)
        with connection.getresponse() as response:
            return response.status, response.read().decode()

    def folder_of(self, page):
        return self.folder / page.url.rpartition("/")[2]

    def computing(self, page):
        """The process that has the page's study open."""
        for each in psutil.Process(self.process.pid).children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                if any(self.folder_of(page).name in file.path for file in each.open_files()):
                    return each
        return None


def as_file(name, table):
    text = table if isinstance(table, str) else table.to_csv(index=False)
    return {"name": name, "mimeType": "text/plain", "buffer": text.encode()}


def check_screen(page):
    """Once the work is done: no flag is named, and nothing overflows a phone."""
    page.wait_for_selector("#settings, .result, #studies", state="attached")
    page.wait_for_load_state()
    prose = page.locator("main p, main li, main button").all_text_contents()
    assert [each for each in prose if FLAG.search(each)] == []
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]


def press(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name).first.click()
    check_screen(page)


def upload(page, data, sheet=None, button="Read the data"):
    page.set_input_files("#data", data)
    if sheet:
        page.set_input_files("#sheet", sheet)
    press(page, button)


def fill(page, **options):
    page.get_by_text("More settings", exact=True).click()
    for name, value in options.items():
        page.fill(f"#option-{name}", str(value))


def run_quickly(page, settings=QUICK):
    fill(page, **settings)
    press(page, "Run the study")


def start(page, table, outcome="status", name="cohort.csv"):
    upload(page, as_file(name, table))
    press(page, outcome)


def role_of(page, column):
    return page.get_by_label(f"Role of {column}", exact=True)


def give_roles(page, **roles):
    for column, role in roles.items():
        role_of(page, column).select_option(role)


def facts(page):
    """The large numbers that say how the data was understood."""
    return page.locator(".facts dd").all_inner_texts()


def figure(page):
    return page.inner_text(".estimate strong")


def downloaded(page, link):
    with page.expect_download() as download:
        page.get_by_role("link", name=link).click()
    return download.value


def repeat_by_command(page):
    """Gives the command's --out."""
    _, *arguments = shlex.split(page.text_content("#command"))
    done = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return Path(arguments[-1])
