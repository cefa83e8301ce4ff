#include "bot.cc"

#include <cassert>

static void ItPlaysItsOnlyMove() {
  const auto turn = croupier::NewTurn("", "", {"flip"});
  assert(turn.moves(Choose(turn)).text() == "flip");
}

int main() { ItPlaysItsOnlyMove(); }
