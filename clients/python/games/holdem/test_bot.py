import unittest

from bot import choose

from croupier_bot import new_turn


class TestBot(unittest.TestCase):
    def test_it_raises_with_a_pair(self):
        turn = new_turn("9s 9h", "", "check", "raise 200..1000")
        self.assertEqual(turn.find(choose(turn)).text, "raise")
