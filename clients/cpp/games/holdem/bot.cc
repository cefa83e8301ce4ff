// A bot that plays Texas hold'em.

#include <algorithm>

#include "croupier/client.h"

using croupier::Counter, croupier::Find, croupier::Rank;

static int HighestBet(const croupier::Turn& turn) {
  int highest = 0;
  for (int seat = 0; seat < turn.seats(); ++seat) {
    highest = std::max(highest, Counter(turn, "bet", seat));
  }
  return highest;
}

// Returns the index of one of the turn's moves. They are "check", or "fold" and "call". Then
// comes "raise", if it is allowed.
static int Choose(const croupier::Turn& turn) {
  const auto hand = croupier::Hand(turn), board = croupier::Pile(turn);
  const std::string mine = {Rank(hand[0]), Rank(hand[1])};
  bool paired = mine[0] == mine[1];
  for (const std::string& card : board) paired |= mine.find(Rank(card)) != std::string::npos;
  const bool high = mine.find_first_not_of("TJQKA") == std::string::npos;
  const int owed = HighestBet(turn) - Counter(turn, "bet", turn.seat());
  const bool cheap = 3 * owed <= Counter(turn, "pot");
  if (Find(turn, "raise") >= 0 && cheap && (paired || (high && board.empty()))) {
    return Find(turn, "raise");
  }
  return Find(turn, owed == 0 ? "check" : paired || high || cheap ? "call" : "fold");
}

// This is asked for a raise. It is the bot's whole bet in this round.
static int Amount(const croupier::Turn& turn, const croupier::Move& raise) {
  const int wanted = HighestBet(turn) + Counter(turn, "pot") / 2;
  return std::clamp(wanted, raise.range().least(), raise.range().most());
}

#ifndef TESTING  // `make test` has a main of its own.
int main() { return croupier::RunWithAmounts(Choose, Amount); }
#endif
