"""Real browsers. Set SCREENSHOTS to a folder to keep a picture of every page."""

import os
import re
import shutil
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from tests.support import need

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
]
DESKTOP, PHONE = {"width": 1280, "height": 800}, {"width": 360, "height": 700}
PATIENCE = 120_000 if os.environ.get("CI") else 30_000
PROJECTOR = {"width": 1920, "height": 1080}
RULES_THAT_DEPEND_ON_THE_VIEW = [
    *("color-contrast", "link-in-text-block", "scrollable-region-focusable"),
    *("button-name", "link-name"),
]


in_both_browsers = pytest.mark.parametrize("browser", ["chromium", "firefox"], indirect=True)


@pytest.fixture(scope="module")
def browser(request):
    """Chromium, unless the test is marked `in_both_browsers`."""
    name = getattr(request, "param", "chromium")
    program = next(filter(None, map(shutil.which, (name, f"{name}-browser", f"{name}-esr"))), None)
    need(name.capitalize(), program)
    with sync_playwright() as playwright:
        if name == "chromium":
            yield playwright.chromium.launch(executable_path=program, args=QUIET)
        else:  # This channel drives an ordinary Firefox, which cannot emulate media features.
            still = {"ui.prefersReducedMotion": 1}
            yield playwright.firefox.launch(
                channel="moz-firefox", executable_path=program, firefox_user_prefs=still
            )


def is_firefox(browser):
    return browser.browser_type.name != "chromium"


@pytest.fixture
def visit(browser):
    """Gives a page in a new browser each time. No script may fail, or reach beyond loopback."""
    problems, contexts = [], []

    def watch(page):
        page.on("pageerror", lambda error: problems.append(error))
        page.on(
            "console", lambda said: "Content Security" in said.text and problems.append(said.text)
        )

    def new(**options):
        usual = {"viewport": DESKTOP, "reduced_motion": "reduce", "ignore_https_errors": True}
        usual = {"viewport": DESKTOP} if is_firefox(browser) else usual
        contexts.append(context := browser.new_context(**usual | options))
        context.set_default_timeout(PATIENCE)
        context.on("page", watch)
        context.on(
            "request",
            lambda r: re.match("file:|https?://127.0.0.1", r.url) or problems.append(r.url),
        )
        return context.new_page()

    expect.set_options(timeout=PATIENCE)
    yield new
    for context in contexts:
        context.close()
    assert not problems, problems


@pytest.fixture
def page(visit):
    return visit()


def look(page, name, audit=True):
    """No page may scroll sideways or fail axe's checks, on a phone or a desk, in dark or light.

    axe is slow, so a page that another test audits in another game can go without it.
    """
    views = [(PHONE, "dark", "-phone"), (DESKTOP, "light", "")]
    if firefox := is_firefox(page.context.browser):
        name += "-firefox"
    if folder := os.environ.get("SCREENSHOTS"):
        views.insert(1, (PROJECTOR, "dark", "-projector"))
    for size, scheme, suffix in views:
        page.set_viewport_size(size)
        if not firefox:
            page.emulate_media(color_scheme=scheme)
        if folder:
            page.screenshot(
                path=Path(folder, f"{name}{suffix}.png"),
                caret="initial",
                full_page=size != PROJECTOR,
            )
        assert page.evaluate("document.documentElement.scrollWidth") <= size["width"], name
        if audit and size != PROJECTOR and not firefox:
            found = violations(page, RULES_THAT_DEPEND_ON_THE_VIEW if size == PHONE else None)
            assert not [(each["id"], each["nodes"][0]["html"][:200]) for each in found], name


def violations(page, rules):
    if not page.evaluate("'axe' in window"):
        page.evaluate(Axe().axe_script)
    options = {"resultTypes": ["violations"]} | ({"runOnly": rules} if rules else {})
    return page.evaluate("options => axe.run(options).then(found => found.violations)", options)


def faces(page):
    return page.locator("#table .seat .card[data-card]").count()


def is_on_screen(page, selector):
    box, size = page.locator(selector).bounding_box(), page.viewport_size
    return page.evaluate("scrollY") + box["y"] + box["height"] <= size["height"]


def sign_in(page, link):
    page.goto(link)
    page.get_by_role("button", name="Sign in").click()
    expect(page.get_by_role("button", name="Sign out")).to_be_visible()


def sit(page, contest, rival):
    page.goto(f"{contest.url}/play")
    page.locator(f"input[value={rival}]").check()
    page.get_by_role("button", name="Deal").click()
    expect(page.locator("#prompt")).not_to_be_empty()


def play_a_move(page):
    """Any. False if the game is over."""
    expect(page.locator("#prompt")).not_to_be_empty()
    if page.locator("#next:visible, #again:visible").count():
        return False
    if page.locator("#hint:enabled:visible").count():
        page.locator("#hint").click()
    elif page.locator("#prompt:focus").count():
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    return True
