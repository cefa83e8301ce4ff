import unittest

from bot import choose

from croupier_bot import new_turn


class TestBot(unittest.TestCase):
    def test_it_drops_the_queen_under_the_king(self):
        turn = new_turn("3s Qs As", "Ks", "3s", "Qs", "As")
        self.assertEqual(turn.find(choose(turn)).text, "Qs")
