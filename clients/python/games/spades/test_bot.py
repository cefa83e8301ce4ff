import unittest

from bot import choose

from croupier_bot import new_turn


class TestBot(unittest.TestCase):
    def test_it_wins_as_cheaply_as_it_can(self):
        turn = new_turn("4d Jd Ad", "9d", "4d", "Jd", "Ad")
        self.assertEqual(turn.find(choose(turn)).text, "Jd")
