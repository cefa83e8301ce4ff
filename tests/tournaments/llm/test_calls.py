"""Single calls to a real server on loopback. The pauses between them take no real time."""

import time

import pytest
import trio

from tests.tournaments.llm import chat_server as shapes
from tests.tournaments.llm.chat_server import chat_server, completion, error
from tournaments.llm.calls import Ledger, ModelCalls
from tournaments.model.bots import ModelSpec
from tournaments.model.errors import BudgetSpent, Failure
from tournaments.model.setup import Spending


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    taken = []

    async def sleep(seconds):
        taken.append(seconds)
        await trio.lowlevel.checkpoint()

    monkeypatch.setattr(trio, "sleep", sleep)
    return taken


def call(script, ledger=None, seconds=0, notices=None, **keys):
    async def main():
        calls = ModelCalls(ledger or Ledger(), seconds, ([] if notices is None else notices).append)
        calls.connect("m", ModelSpec("m", server.url, price=(1, 10), **keys))
        try:
            return await calls.reply("m", "key", [{"role": "user", "content": "x" * 300}])
        finally:
            await calls.close()

    with chat_server(script) as server:
        return trio.run(main)


def in_turn(*replies):
    left = list(replies)
    return lambda _: left.pop(0)


@pytest.mark.parametrize("usage", [shapes.XAI_USAGE, shapes.GEMINI_USAGE])
def test_thinking_that_shows_only_in_the_total_is_billed_as_output(usage):
    reply = call(in_turn(completion("MOVE: call", usage=usage)))
    assert (reply.tokens, reply.dollars) == (5110, pytest.approx((100 + 5010 * 10) / 1e6))


@pytest.mark.parametrize("usage", [None, {"prompt_tokens": 0, "completion_tokens": None}])
def test_a_reply_with_no_usage_is_estimated(usage):
    assert call(in_turn(completion("y" * 30, usage=usage))).tokens == 110


def test_content_in_parts_keeps_the_thinking_apart():
    reply = call(in_turn(completion(shapes.MISTRAL_PARTS, "model_length")))
    assert reply.text == "<think>MOVE: fold?</think>\nMOVE: call" and reply.is_cut_off


def test_a_server_that_wants_the_newer_name_for_the_limit_is_given_it():
    def azure(request):
        if "max_tokens" in request:
            return shapes.AZURE_OLD_LIMIT
        return str(request["max_completion_tokens"])

    assert call(azure, max_tokens=77).text == "77"


@pytest.mark.parametrize("outage", [shapes.OPENROUTER_IN_CHOICE, shapes.OPENROUTER_AT_TOP])
def test_an_error_inside_a_200_is_tried_again_and_never_taken_for_a_reply(outage):
    assert call(in_turn(outage, outage, "MOVE: call")).text == "MOVE: call"
    with pytest.raises(Failure, match=r"keeps failing \(Provider is down\)"):
        call(lambda _: outage)


def test_a_rate_limit_is_outwaited_for_minutes_and_the_wait_is_announced(pauses):
    notices = []
    assert call(lambda _: shapes.GEMINI_QUOTA if sum(pauses) < 180 else "hi", notices=notices)
    assert "RESOURCE_EXHAUSTED" in notices[0].text


def test_retry_after_is_honoured_up_to_a_limit(pauses):
    assert call(in_turn(error(429, "slow down", "121"), "hi")) and pauses == [121]
    with pytest.raises(Failure, match="asks for a wait of 60 minutes"):
        call(in_turn(error(429, "slow down", "3600")))


def test_an_account_with_no_credit_stops_at_once(pauses):
    with pytest.raises(Failure, match="Check your plan"):
        call(in_turn(shapes.OPENAI_NO_CREDIT))
    assert not pauses


def test_failed_calls_that_are_billed_count_against_the_budget():
    ledger = Ledger(budget=Spending(300, 1))
    with pytest.raises(BudgetSpent):
        call(lambda _: shapes.OPENROUTER_IN_CHOICE, ledger)
    assert ledger.spent.tokens == 330
    ledger = Ledger()
    with pytest.raises(Failure, match="no reply within"):
        call(lambda _: time.sleep(1), ledger, seconds=0.02, max_tokens=900)
    assert ledger.spent.tokens == 4 * 1000


def test_nothing_that_is_meant_for_openai_goes_to_another_server(monkeypatch):
    for name in ("API_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "private")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Own: private")
    headers = call(lambda request: str(request["headers"])).text
    assert "Host" in headers and "private" not in headers
