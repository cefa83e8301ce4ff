// A bot that plays any game, at random.

#include "croupier/client.h"

// Returns the index of one of the turn's moves. They are all legal. `croupier play .` prints a
// game, from which to learn the moves.
static int Choose(const croupier::Turn& turn) { return turn.seed() % turn.moves_size(); }

#ifndef TESTING  // `make test` has a main of its own.
int main() { return croupier::Run(Choose); }
#endif
