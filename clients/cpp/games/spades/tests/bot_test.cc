#include "bot.cc"

#include <cassert>

static void ItWinsAsCheaplyAsItCan() {
  const auto turn = croupier::NewTurn("4d Jd Ad", "9d", {"4d", "Jd", "Ad"});
  assert(turn.moves(Choose(turn)).text() == "Jd");
}

int main() { ItWinsAsCheaplyAsItCan(); }
