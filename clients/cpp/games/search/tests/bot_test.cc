#include "bot.cc"

#include <cassert>

static void ItPlaysItsOnlyMoveWithoutSearching() {
  const auto turn = croupier::NewTurn("3s 4d", "2h", {"pass"});
  assert(turn.moves(Choose(turn)).text() == "pass");
}

int main() { ItPlaysItsOnlyMoveWithoutSearching(); }
