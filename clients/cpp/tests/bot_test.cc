#include "bot.cc"

#include <cassert>

static void ItBeatsThePileCheaply() {
  const auto turn = croupier::NewTurn("3s 4d 9c 2h", "4h", {"pass", "9c", "2h"});
  assert(turn.moves(Choose(turn)).text() == "9c");
}

int main() { ItBeatsThePileCheaply(); }
