"""Studies queue, stop and resume, and the server outlives what goes wrong."""

from contextlib import suppress

import psutil
import pytest
from cohorts import QUICK, cohort, study
from served_page import ENDLESS, Server, as_file, check_screen, fill, press, start

import panelist


def set_off(page, **options):
    start(page, cohort())
    fill(page, **options)
    page.get_by_role("button", name="Run the study").click()


@pytest.fixture
def own_server(tmp_path):
    """So that a failed test leaves no endless study in the others' way."""
    with Server(tmp_path) as running:
        yield running


def test_studies_queue_and_can_be_cancelled_and_a_crash_is_shown(own_server, page):
    server = own_server
    page.goto(server.address)
    set_off(page, **ENDLESS)
    page.wait_for_selector("#left:has-text('left')")
    second = page.context.new_page()
    second.goto(server.origin)
    set_off(second, **ENDLESS)
    second.wait_for_selector("h2:has-text('Waiting for its turn')")
    process = server.computing(page)
    press(page, "Cancel")
    assert not process.is_running()
    assert "Cancelled" in page.inner_text(".notice")
    assert page.input_value("#option-permutations") == str(ENDLESS["permutations"])

    second.wait_for_selector("#left:has-text('left')")
    server.computing(second).kill()
    check_screen(second)
    assert "ended unexpectedly" in second.inner_text("main > .problem")
    assert server.ask("GET", "/")[0] == 200


def test_studies_resume_in_their_order_after_the_server_was_killed(page, tmp_path):
    with Server(tmp_path) as first:
        page.goto(first.address)
        set_off(page, **ENDLESS)
        page.wait_for_selector("#left:has-text('left')")
        process, running = first.computing(page), first.folder_of(page)
        page.goto(first.origin)
        set_off(page, **QUICK)
        page.wait_for_selector("h2:has-text('Waiting for its turn')")
        waiting = first.folder_of(page)
    page.wait_for_selector("text=panelist is not answering")
    with suppress(psutil.NoSuchProcess):
        while process.status() != psutil.STATUS_ZOMBIE:
            page.wait_for_timeout(50)
    assert not (running / "study/result.json").exists()
    with Server(tmp_path) as second:
        page.goto(second.address)
        page.click(f".name[href$='{running.name}']")
        page.wait_for_selector("#notes:has-text('Resuming')")
        press(page, "Cancel")
        page.goto(second.origin)
        page.get_by_role("link", name="Report of cohort.csv (2)").wait_for()
    assert panelist.load(waiting / "study").verdict == study(waiting / "files/cohort.csv").verdict


@pytest.mark.skipif(not hasattr(psutil.Process, "rlimit"), reason="limits another process")
def test_a_disk_that_takes_no_more_is_shown_and_the_server_goes_on(page, server):
    process = psutil.Process(server.process.pid)
    usual = process.rlimit(psutil.RLIMIT_FSIZE)
    page.set_input_files("#data", as_file("cohort.csv", cohort()))
    process.rlimit(psutil.RLIMIT_FSIZE, (1000, usual[1]))
    try:
        page.get_by_role("button", name="Read the data").click()
        page.wait_for_selector("text=could not be written")
    finally:
        process.rlimit(psutil.RLIMIT_FSIZE, usual)
    assert list(server.folder.glob(".panelist-incoming/*")) == []
    press(page, "Read the data")
    press(page, "status")
    fill(page, **ENDLESS)
    page.get_by_role("button", name="Run the study").click()
    page.wait_for_selector("#left:has-text('left')")
    server.computing(page).rlimit(psutil.RLIMIT_FSIZE, (1000, usual[1]))
    check_screen(page)
    assert "could not be written" in page.inner_text("main > .problem")
