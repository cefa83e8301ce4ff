// Connects a bot to the referee, and hides the handshake and the batches.

#ifndef CROUPIER_CLIENT_H_
#define CROUPIER_CLIENT_H_

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "croupier/turn.h"

namespace croupier {

// Changes how a bot is asked.
struct Options {
  // How many turns the bot works on at once, each on a thread of its own.
  int concurrency = 1;
  // Asks for each turn's text, which says in words all that the seat knows.
  bool text = false;
  // Promises that the bot keeps nothing between turns, which makes long matches faster.
  bool stateless = false;
};

// Plays one seat for one match.
class Bot {
 public:
  virtual ~Bot() = default;
  // Returns the index of one of the turn's moves.
  virtual int Choose(const Turn& turn) = 0;
  // Asked when the chosen move has a range. The amount must be within it.
  virtual int Amount(const Turn& /*turn*/, const Move& move) { return move.range().least(); }
  // Hears how a game ended. This runs on the clock.
  virtual void GameOver(const GameEnd& /*end*/) {}
};

// Each plays until the referee goes away, and returns an exit code for main.

// With one function from a turn to a move's index.
int Run(const std::function<int(const Turn&)>& choose, Options options = {});
// The same, with a function that is asked when the chosen move has a range.
int RunWithAmounts(const std::function<int(const Turn&)>& choose,
                   const std::function<int(const Turn&, const Move&)>& amount,
                   Options options = {});
// With a new bot for each table.
int RunBots(const std::function<std::unique_ptr<Bot>(const Welcome&)>& new_bot,
            Options options = {});

// Keeps some text with the move that is chosen for this turn, such as the reasons for it.
void Note(const Turn& turn, const std::string& text);
// Has the referee draw the move, from a probability for each text, such as "raise 200". Return its
// result from Choose.
int Mix(const Turn& turn, const std::map<std::string, double>& probabilities);

// The parameter of this name, or the fallback if the bot was given none.
std::string Param(const std::string& name, const char* fallback);
int Param(const std::string& name, int fallback);
double Param(const std::string& name, double fallback);
bool Param(const std::string& name, bool fallback);

// Plays games on by the real rules, from what a turn shows. Its methods throw std::runtime_error,
// with the reason, if a request cannot be met.
class Simulator {
 public:
  // Starts the simulator as a child of this process. Do so before Run.
  Simulator();
  // Plays moves out to the end of the game, in many guesses at the hidden cards.
  std::vector<Outcome> PlayOut(const Turn& turn, const PlayOutOptions& options = {}) const;
  // Returns the game at this turn, with the hidden cards dealt as they could be.
  Position Sample(const Turn& turn, uint32_t seed) const;
  // Returns the position after the moves with these texts.
  Position Apply(const Position& position, const std::vector<std::string>& moves) const;
  // Tries the moves of many positions in one call.
  v1::ExpandResponse Expand(const v1::ExpandRequest& request) const;

 private:
  struct Connection;
  std::shared_ptr<Connection> connection_;
};

}  // namespace croupier

#endif  // CROUPIER_CLIENT_H_
