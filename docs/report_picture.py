"""Remake docs/report.png, the first screen of the demo's report: python docs/report_picture.py

Needs playwright, and chromium on PATH. Give a study's folder to use it in place of the demo.
"""

import io
import shutil
import sys
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

import panelist
from panelist.report.kinds import view_of
from panelist.report.pages.study import study_page

OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
WIDTH = 1140

if sys.argv[1:]:
    result = panelist.load(sys.argv[1])
else:
    result = panelist.run(panelist.example(), outcome="outcome")
with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE)
    page = browser.new_page(viewport={"width": WIDTH, "height": 1200}, device_scale_factor=1.5)
    page.set_content(study_page(view_of(result.finished)))
    header = page.locator("header").bounding_box()
    height = header["y"] + header["height"] + 28
    picture = page.screenshot(clip={"x": 0, "y": 0, "width": WIDTH, "height": height})
few_colours = (
    Image.open(io.BytesIO(picture)).convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE)
)
few_colours.save(Path(__file__).with_name("report.png"), optimize=True)
