#include <chrono>
#include <iostream>
#include <thread>

#include "croupier/client.h"

struct Counter : croupier::Bot {
  int count = 0;

  int Choose(const croupier::Turn& turn) override {
    using croupier::Param;
    if (turn.seed() == 2) {
      std::cout << "thinking\n"
                << Param("depth", 1) << " " << Param("greed", 0.5) << " " << std::boolalpha
                << Param("bold", false) << " " << Param("style", "plain") << "\n";
    }
    if (turn.seed() == 1) std::this_thread::sleep_for(std::chrono::milliseconds(300));
    count += 1 + turn.events_size() + croupier::Hand(turn).size() + croupier::Pile(turn).size();
    return count % turn.moves_size();
  }

  int Amount(const croupier::Turn&, const croupier::Move& move) override {
    return move.range().most() - 1;
  }

  void GameOver(const croupier::GameEnd& end) override { count += end.places(0); }
};

int main() {
  return croupier::RunBots([](const croupier::Welcome&) { return std::make_unique<Counter>(); });
}
