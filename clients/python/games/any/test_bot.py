import unittest

from bot import choose

from croupier_bot import new_turn


class TestBot(unittest.TestCase):
    def test_it_plays_its_only_move(self):
        turn = new_turn("", "", "flip")
        self.assertEqual(turn.find(choose(turn)).text, "flip")
