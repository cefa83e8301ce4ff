// A bot that plays Spades. Another copy of it is its partner.

#include <algorithm>

#include "croupier/client.h"

using croupier::kAceHigh, croupier::Rank, croupier::Strength, croupier::Suit;

// Orders the cards of a trick: spades, then the suit that was led, then the rest.
static int Power(const std::string& card, const std::vector<std::string>& trick) {
  const int bonus = Suit(card) == 's' ? 200 : Suit(card) == Suit(trick[0]) ? 100 : 0;
  return bonus + Strength(card, kAceHigh);
}

// Counts a trick for each ace and king, and for each spade past the third.
static int Bid(const croupier::Turn& turn) {
  int high = 0, spades = 0;
  for (const std::string& card : croupier::Hand(turn)) {
    high += Rank(card) == 'A' || Rank(card) == 'K';
    spades += Suit(card) == 's';
  }
  const int room = 13 - croupier::Counter(turn, "bid", croupier::Partners(turn)[0]);
  return std::min(std::max(high + std::max(spades - 3, 0), 1), room);
}

// Returns how much the bot wants to play a card.
static int Urge(const std::string& card, const std::vector<std::string>& trick) {
  if (trick.empty()) return Strength(card, kAceHigh);  // Lead high.
  int best = 0;
  for (const std::string& other : trick) best = std::max(best, Power(other, trick));
  const bool partner_wins = trick.size() >= 2 && Power(trick[trick.size() - 2], trick) == best;
  // Win as cheaply as possible, or else throw the cheapest card.
  return (!partner_wins && Power(card, trick) > best ? 1000 : 0) - Power(card, trick);
}

// Returns the index of one of the turn's moves: a bid at first, and then a card.
static int Choose(const croupier::Turn& turn) {
  if (turn.moves(0).cards().empty())
    return croupier::Find(turn, "bid " + std::to_string(Bid(turn)));
  const auto trick = croupier::Pile(turn);
  int best = 0;
  for (int index = 1; index < turn.moves_size(); ++index) {
    if (Urge(turn.moves(index).text(), trick) > Urge(turn.moves(best).text(), trick)) best = index;
  }
  return best;
}

#ifndef TESTING  // `make test` has a main of its own.
int main() { return croupier::Run(Choose); }
#endif
