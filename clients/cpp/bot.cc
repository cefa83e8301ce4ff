// A bot that plays Thirteen.

#include <algorithm>

#include "croupier/client.h"

// Returns the index of one of the turn's moves. They are all legal, and come weakest first.
static int Choose(const croupier::Turn& turn) {
  const auto& moves = turn.moves();
  if (moves[0].text() == "pass") {
    return std::min(1, moves.size() - 1);  // Beat the pile as cheaply as possible, or else pass.
  }
  int best = 0;  // Lead as many cards as possible.
  for (int index = 1; index < moves.size(); ++index) {
    if (moves[index].cards_size() > moves[best].cards_size()) best = index;
  }
  return best;
}

#ifndef TESTING  // `make test` has a main of its own.
int main() { return croupier::Run(Choose); }
#endif
