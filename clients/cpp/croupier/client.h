// Connects a bot to the referee, and hides the handshake and the batches.

#ifndef CROUPIER_CLIENT_H_
#define CROUPIER_CLIENT_H_

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "referee.pb.h"

namespace croupier {

using v1::GameEnd;
using v1::Move;
using v1::Turn;
using v1::Welcome;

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
int Run(const std::function<int(const Turn&)>& choose);
// The same, with a function that is asked when the chosen move has a range.
int RunWithAmounts(const std::function<int(const Turn&)>& choose,
                   const std::function<int(const Turn&, const Move&)>& amount);
// With a new bot for each table.
int RunBots(const std::function<std::unique_ptr<Bot>(const Welcome&)>& new_bot);

// The parameter of this name, or the fallback if the bot was given none.
std::string Param(const std::string& name, const char* fallback);
int Param(const std::string& name, int fallback);
double Param(const std::string& name, double fallback);
bool Param(const std::string& name, bool fallback);

// The bot's own cards.
std::vector<std::string> Hand(const Turn& turn);
// The cards on the table, such as the play to beat.
std::vector<std::string> Pile(const Turn& turn);

}  // namespace croupier

#endif  // CROUPIER_CLIENT_H_
