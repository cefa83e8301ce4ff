#include <chrono>
#include <iostream>
#include <optional>
#include <sstream>
#include <thread>

#include "croupier/client.h"

static std::optional<croupier::Simulator> simulator;

template <typename List>
static std::string Joined(const List& list) {
  std::ostringstream out;
  for (const auto& each : list) out << each << " ";
  return " " + out.str();
}

static std::string Helpers(const croupier::Turn& turn) {
  using namespace croupier;
  const std::string card = Hand(turn)[0];
  std::ostringstream out;
  out << Joined(Hand(turn)) << Joined(Pile(turn)) << Joined(Cards(turn, "taken", 1))
      << Counter(turn, "bid", 1) << " " << Counter(turn, "pot") << Joined(HandSizes(turn))
      << Joined(Unseen(turn)) << Joined(Partners(turn)) << Find(turn, "2h") << " " << Rank(card)
      << " " << Suit(card) << " " << Strength(card) << " " << Strength(card, kAceHigh);
  for (const Move& move : turn.moves()) {
    out << " " << move.text() << " " << move.kind() << Joined(move.cards()) << move.range().most();
  }
  return out.str();
}

static std::string Simulated(const croupier::Turn& turn) {
  const auto sample = simulator->Sample(turn, 7);
  const auto after = simulator->Apply(sample, {sample.turn().moves(0).text()});
  croupier::PlayOutOptions options;
  options.set_samples(3);
  const auto last = simulator->PlayOut(turn, options)[1];
  return Joined(sample.hands(1).cards()) + std::to_string(after.turn().seat()) + " " + last.text() +
         " " + std::to_string(last.play_outs());
}

struct Counting : croupier::Bot {
  int count = 0;

  int Choose(const croupier::Turn& turn) override {
    using croupier::Param;
    if (turn.seed() == 2) {
      std::cout << "thinking\n"
                << Param("depth", 1) << " " << Param("greed", 0.5) << " " << std::boolalpha
                << Param("bold", false) << " " << Param("style", "plain") << "\n";
    }
    if (turn.seed() == 1) std::this_thread::sleep_for(std::chrono::milliseconds(300));
    if (turn.seed() == 3) croupier::Note(turn, Helpers(turn));
    if (turn.seed() == 4) {
      croupier::Note(
          turn, Helpers(croupier::NewTurn("Ts 2h", "9d", {"pass", "give Ts", "2h", "raise 2..9"})));
    }
    if (turn.seed() == 5) croupier::Note(turn, Simulated(turn));
    if (turn.seed() == 6) return croupier::Mix(turn, {{"pass", 0.25}, {"raise 7", 0.75}});
    count += 1 + turn.events_size() + croupier::Hand(turn).size() + croupier::Pile(turn).size();
    return count % turn.moves_size();
  }

  int Amount(const croupier::Turn&, const croupier::Move& move) override {
    return move.range().most() - 1;
  }

  void GameOver(const croupier::GameEnd& end) override { count += end.places(0); }
};

int main() {
  if (croupier::Param("search", false)) simulator.emplace();
  return croupier::RunBots([](const croupier::Welcome&) { return std::make_unique<Counting>(); },
                           {croupier::Param("concurrency", 1)});
}
