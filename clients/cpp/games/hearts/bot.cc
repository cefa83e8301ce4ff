// A bot that plays Hearts.

#include "croupier/client.h"

using croupier::kAceHigh, croupier::Strength, croupier::Suit;

static int Danger(const std::string& card) { return card == "Qs" ? 100 : Strength(card, kAceHigh); }

// Says whether the card would be the best of the trick so far.
static bool Takes(const std::string& card, const std::vector<std::string>& trick) {
  for (const std::string& other : trick) {
    if (Suit(other) == Suit(card) && Strength(other, kAceHigh) > Strength(card, kAceHigh)) {
      return false;
    }
  }
  return trick.empty() || Suit(card) == Suit(trick[0]);
}

// Returns how much the bot wants to make a move.
static int Urge(const croupier::Turn& turn, const croupier::Move& move) {
  const std::string& card = move.cards(0);
  if (move.kind() == "pass" || !Takes(card, croupier::Pile(turn))) {
    return Danger(card);  // Get rid of the worst card that cannot take the trick.
  }
  return -1 - Danger(card);  // Otherwise play low.
}

// Returns the index of one of the turn's moves. Each is one card: to pass, and then to play.
static int Choose(const croupier::Turn& turn) {
  int best = 0;
  for (int index = 1; index < turn.moves_size(); ++index) {
    if (Urge(turn, turn.moves(index)) > Urge(turn, turn.moves(best))) best = index;
  }
  return best;
}

#ifndef TESTING  // `make test` has a main of its own.
int main() { return croupier::Run(Choose); }
#endif
