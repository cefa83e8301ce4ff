import threading

from referee.service import inbox


def test_a_wait_for_a_quick_reply_always_ends(monkeypatch):
    """A wait whose time is up before it has begun is the one that could last for ever."""
    monkeypatch.setattr(inbox, "LINGER", 1e-6)
    box, done = inbox.Inbox(), []

    def work():
        for _ in range(20_000):
            box.put(lambda: done.append(1))
            box._linger(float("inf"))

    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    thread.join(30)
    box.close()
    assert not thread.is_alive() and len(done) == 20_000
