from tests.tournaments.web.browsing import browser, page, visit  # noqa: F401
