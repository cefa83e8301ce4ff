#include "croupier/turn.h"

#include <algorithm>
#include <cstdio>
#include <iterator>
#include <sstream>

namespace croupier {
namespace {

constexpr std::string_view kSuits = "scdh";

std::vector<std::string> CardsOf(const v1::Pile& pile) {
  return {pile.cards().begin(), pile.cards().end()};
}

std::vector<std::string> Deck() {
  const auto& own = internal::welcome.deck().cards();
  if (internal::welcome.has_deck()) return {own.begin(), own.end()};
  std::vector<std::string> deck;
  for (const char rank : kThirteen) {
    for (const char suit : kSuits) deck.push_back({rank, suit});
  }
  return deck;
}

std::vector<std::string> Words(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

void AddPile(Turn& turn, const char* name, int owner, const std::string& cards, bool is_seen) {
  v1::Pile& pile = *turn.add_piles();
  pile.set_name(name);
  pile.set_owner(owner);
  pile.set_size(Words(cards).size());
  for (const std::string& card : Words(is_seen ? cards : "")) pile.add_cards(card);
}

void AddMove(Turn& turn, const std::string& text) {
  Move& move = *turn.add_moves();
  const std::vector<std::string> words = Words(text), deck = Deck();
  move.set_text(text);
  if (int least, most; std::sscanf(words.back().c_str(), "%d..%d", &least, &most) == 2) {
    move.mutable_range()->set_least(least);
    move.mutable_range()->set_most(most);
    move.set_text(text.substr(0, text.rfind(' ')));
  }
  for (const std::string& word : words) {
    if (std::count(deck.begin(), deck.end(), word)) move.add_cards(word);
  }
  move.set_kind(std::count(deck.begin(), deck.end(), words[0]) ? "play" : words[0]);
}

}  // namespace

int Strength(const std::string& card, std::string_view ranks) {
  return 4 * ranks.find(Rank(card)) + kSuits.find(Suit(card));
}

std::vector<std::string> Hand(const Turn& turn) { return Cards(turn, "hand", turn.seat()); }

std::vector<std::string> Pile(const Turn& turn) {
  for (const v1::Pile& pile : turn.piles()) {
    if (pile.name() == "pile") return CardsOf(pile);
  }
  return {};
}

std::vector<std::string> Cards(const Turn& turn, const std::string& name, int owner) {
  for (const v1::Pile& pile : turn.piles()) {
    if (pile.name() == name && pile.owner() == owner) return CardsOf(pile);
  }
  return {};
}

int Counter(const Turn& turn, const std::string& name, int owner) {
  for (const v1::Counter& counter : turn.counters()) {
    if (counter.name() == name && counter.owner() == owner) return counter.value();
  }
  return 0;
}

std::vector<int> HandSizes(const Turn& turn) {
  std::vector<int> sizes(turn.seats());
  for (const v1::Pile& pile : turn.piles()) {
    if ((pile.name() == "hand" || pile.name() == "stack") && pile.owner() != kNobody) {
      sizes[pile.owner()] += pile.size();
    }
  }
  return sizes;
}

std::vector<std::string> Unseen(const Turn& turn) {
  std::vector<std::string> left = Deck();
  for (const v1::Pile& pile : turn.piles()) {
    for (const std::string& card : pile.cards()) {
      const auto found = std::find(left.begin(), left.end(), card);
      if (found != left.end()) left.erase(found);
    }
  }
  return left;
}

std::vector<int> Partners(const Turn& turn) {
  std::vector<int> partners;
  for (int seat = 0; seat < turn.sides_size(); ++seat) {
    if (seat != turn.seat() && turn.sides(seat) == turn.sides(turn.seat()))
      partners.push_back(seat);
  }
  return partners;
}

int Find(const Turn& turn, const std::string& text) {
  for (int index = 0; index < turn.moves_size(); ++index) {
    if (turn.moves(index).text() == text) return index;
  }
  return -1;
}

Turn NewTurn(const std::string& hand, const std::string& pile,
             const std::vector<std::string>& moves) {
  Turn turn;
  turn.set_seats(2);
  turn.set_number(1);
  AddPile(turn, "hand", 0, hand, true);
  AddPile(turn, "hand", 1, hand, false);
  AddPile(turn, "pile", kNobody, pile, true);
  for (const std::string& text : moves) AddMove(turn, text);
  return turn;
}

}  // namespace croupier
