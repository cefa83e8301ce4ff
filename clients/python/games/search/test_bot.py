import unittest

from bot import choose

from croupier_bot import new_turn


class TestBot(unittest.TestCase):
    def test_it_plays_its_only_move_without_searching(self):
        turn = new_turn("3s 4d", "2h", "pass")
        self.assertEqual(turn.find(choose(turn)).text, "pass")
