"""Remake docs/page.png, the page with the bundled example read: python docs/page_picture.py

Needs playwright, and chromium on PATH.
"""

import io
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import sync_playwright

OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]

with ExitStack() as held:
    folder = held.enter_context(TemporaryDirectory())
    command = [sys.executable, "-m", "panelist", "serve", "--dir", folder, "--no-browser"]
    server = held.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
    held.callback(server.terminate)
    chromium = held.enter_context(sync_playwright()).chromium
    browser = chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE)
    page = browser.new_page(viewport={"width": 1024, "height": 900}, device_scale_factor=1.5)
    page.goto(server.stdout.readline().strip())
    page.get_by_role("button", name="Alzheimer").click()
    last = page.locator(".column-table tbody tr").nth(3).bounding_box(timeout=120_000)
    page.wait_for_load_state()
    height = last["y"] + last["height"]
    picture = page.screenshot(
        full_page=True, clip={"x": 0, "y": 0, "width": 1024, "height": height}
    )
few_colours = (
    Image.open(io.BytesIO(picture)).convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE)
)
few_colours.save(Path(__file__).with_name("page.png"), optimize=True)
