// A card-playing bot for Croupier.

#include <algorithm>

#include "croupier/client.h"

// Returns the index of one of the turn's moves. They are all legal, and come weakest first.
static int Choose(const croupier::Turn& turn) {
  const auto& moves = turn.moves();
  const auto hand = croupier::Hand(turn);
  if (moves[moves.size() - 1].has_range() && hand.size() == 2 && hand[0][0] == hand[1][0]) {
    return moves.size() - 1;  // In poker, raise with a pair.
  }
  if (moves[0].text() == "pass" || moves[0].text() == "fold") {
    return std::min(1, moves.size() - 1);  // Beat the pile as cheaply as possible, or else pass.
  }
  int best = 0;  // Lead as many cards as possible.
  for (int index = 1; index < moves.size(); ++index) {
    if (moves[index].cards_size() > moves[best].cards_size()) best = index;
  }
  return best;
}

// Asked when the chosen move has a range, as a raise does.
static int Amount(const croupier::Turn& /*turn*/, const croupier::Move& move) {
  return std::min(2 * move.range().least(), move.range().most());
}

int main() { return croupier::RunWithAmounts(Choose, Amount); }
