import unittest

from bot import choose

from croupier_bot import new_turn


class TestBot(unittest.TestCase):
    def test_it_beats_the_pile_cheaply(self):
        turn = new_turn("3s 4d 9c 2h", "4h", "pass", "9c", "2h")
        self.assertEqual(turn.find(choose(turn)).text, "9c")
