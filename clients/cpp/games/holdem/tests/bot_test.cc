#include "bot.cc"

#include <cassert>

static void ItRaisesWithAPair() {
  const auto turn = croupier::NewTurn("9s 9h", "", {"check", "raise 200..1000"});
  assert(turn.moves(Choose(turn)).text() == "raise");
}

int main() { ItRaisesWithAPair(); }
