#include "bot.cc"

#include <cassert>

static void ItDropsTheQueenUnderTheKing() {
  const auto turn = croupier::NewTurn("3s Qs As", "Ks", {"3s", "Qs", "As"});
  assert(turn.moves(Choose(turn)).text() == "Qs");
}

int main() { ItDropsTheQueenUnderTheKing(); }
