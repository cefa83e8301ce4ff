// A bot that searches. It needs no rules, because Croupier's simulator has them.

#include <algorithm>
#include <optional>

#include "croupier/client.h"

static const int kSamples = croupier::Param("samples", 40);
static const double kCaution = croupier::Param("caution", 0.7);
static std::optional<croupier::Simulator> simulator;
static int amount = 0;  // It goes with the latest choice, if that has a range.

// Counts a doubtful lead for less. The first outcome is the house's move, and has no error.
static double Worth(const croupier::Outcome& outcome) {
  return outcome.mean() - kCaution * outcome.error();
}

// Plays each promising move out in many guesses at the hidden cards, and takes the best.
static int Choose(const croupier::Turn& turn) {
  if (turn.moves_size() == 1) return 0;
  croupier::PlayOutOptions options;
  options.set_samples(kSamples);
  options.set_promising(true);
  const auto outcomes = simulator->PlayOut(turn, options);
  const auto by_worth = [](const auto& a, const auto& b) { return Worth(a) < Worth(b); };
  const auto best = std::max_element(outcomes.begin(), outcomes.end(), by_worth);
  amount = best->amount();
  return best->move();
}

static int Amount(const croupier::Turn& /*turn*/, const croupier::Move& move) {
  return std::max(amount, move.range().least());
}

#ifndef TESTING  // `make test` has a main of its own.
int main() {
  simulator.emplace();
  return croupier::RunWithAmounts(Choose, Amount);
}
#endif
