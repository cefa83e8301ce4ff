// Helpers for cards and turns, and for building a turn in a test.

#ifndef CROUPIER_TURN_H_
#define CROUPIER_TURN_H_

#include <string>
#include <string_view>
#include <vector>

#include "referee.pb.h"

namespace croupier {

using v1::GameEnd;
using v1::Move;
using v1::Outcome;
using v1::PlayOutOptions;
using v1::Position;
using v1::Turn;
using v1::Welcome;

// The owner of a pile or a counter that belongs to no seat.
constexpr int kNobody = -1;
// The orders of the ranks, from low to high. kAceHigh is that of Hearts, Spades and poker.
constexpr std::string_view kThirteen = "3456789TJQKA2";
constexpr std::string_view kAceHigh = "23456789TJQKA";

// Returns a card's rank, such as 'T' for "Th".
inline char Rank(const std::string& card) { return card[0]; }
// Returns a card's suit, such as 'h' for "Th".
inline char Suit(const std::string& card) { return card[1]; }
// Returns 0 for the lowest card, up to 51 for the highest. Suits break ties.
int Strength(const std::string& card, std::string_view ranks = kThirteen);

// Returns the bot's own cards.
std::vector<std::string> Hand(const Turn& turn);
// Returns the cards on the table, such as the play to beat.
std::vector<std::string> Pile(const Turn& turn);
// Returns the cards that the bot can see in one pile.
std::vector<std::string> Cards(const Turn& turn, const std::string& name, int owner = kNobody);
// Returns a counter's value, or 0 if there is none.
int Counter(const Turn& turn, const std::string& name, int owner = kNobody);
// Returns how many cards each seat has.
std::vector<int> HandSizes(const Turn& turn);
// Returns the cards that the bot cannot see in any pile.
std::vector<std::string> Unseen(const Turn& turn);
// Returns the other seats on the bot's side.
std::vector<int> Partners(const Turn& turn);
// Returns the index of the legal move with this text, or -1.
int Find(const Turn& turn, const std::string& text);

// Builds a turn for a unit test, for seat 0 of two. Spaces separate the cards. Write a move that
// has a range as "raise 200..1000".
Turn NewTurn(const std::string& hand, const std::string& pile,
             const std::vector<std::string>& moves);

namespace internal {
// What the referee said when this process joined it. It is empty in a unit test.
inline Welcome welcome;
}  // namespace internal

}  // namespace croupier

#endif  // CROUPIER_TURN_H_
