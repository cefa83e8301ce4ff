#include "croupier/client.h"

#include <grpcpp/grpcpp.h>

#include <algorithm>
#include <cctype>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <unordered_map>

#include "referee.grpc.pb.h"

namespace croupier {
namespace {

using Clock = std::chrono::steady_clock;
using Stream = grpc::ClientReaderWriter<v1::PlayRequest, v1::PlayResponse>;

// How long a ready answer may wait for others to share its message.
constexpr std::chrono::milliseconds kSendEvery{25};

// Into a pipe, what a bot prints would wait for a full buffer, and be lost if it were killed.
[[maybe_unused]] const int kUnbuffered = std::setvbuf(stdout, nullptr, _IONBF, 0);

class Function : public Bot {
 public:
  Function(const std::function<int(const Turn&)>& choose,
           const std::function<int(const Turn&, const Move&)>& amount)
      : choose_(choose), amount_(amount) {}
  int Choose(const Turn& turn) override { return choose_(turn); }
  int Amount(const Turn& turn, const Move& move) override { return amount_(turn, move); }

 private:
  const std::function<int(const Turn&)>& choose_;
  const std::function<int(const Turn&, const Move&)>& amount_;
};

int Fail(const std::string& reason) {
  std::cerr << "cannot join the referee: " << reason << '\n';
  return 1;
}

void Play(Stream& stream, const std::function<std::unique_ptr<Bot>()>& new_bot) {
  std::unordered_map<std::string, std::unique_ptr<Bot>> tables;
  const auto at = [&](const std::string& table) -> Bot& {
    auto& bot = tables[table];
    if (!bot) bot = new_bot();
    return *bot;
  };
  v1::PlayRequest ready;
  while (true) {
    google::protobuf::Arena arena;  // A batch is thousands of small objects.
    auto& response = *v1::PlayResponse::default_instance().New(&arena);
    if (!stream.Read(&response)) return;
    auto due = Clock::now() + kSendEvery;
    const auto tag_output = [&] { std::fputs(response.batch().mark().c_str(), stderr); };
    for (const GameEnd& end : response.batch().ends()) {
      tag_output();
      at(end.table()).GameOver(end);
      if (end.last()) tables.erase(end.table());
    }
    int left = response.batch().turns_size();
    for (const Turn& turn : response.batch().turns()) {
      tag_output();
      v1::Answer& answer = *ready.mutable_answers()->add_answers();
      answer.set_turn(turn.id());
      Bot& bot = at(turn.table());
      const int index = bot.Choose(turn);
      answer.set_move(index);
      if (index >= 0 && index < turn.moves_size() && turn.moves(index).has_range()) {
        answer.set_amount(bot.Amount(turn, turn.moves(index)));
      }
      if (--left == 0 || Clock::now() >= due) {
        if (!stream.Write(ready)) return;
        ready.mutable_answers()->Clear();
        due = Clock::now() + kSendEvery;
      }
    }
    tag_output();
  }
}

std::vector<std::string> Cards(const Turn& turn, const std::function<bool(const v1::Pile&)>& is) {
  const auto pile = std::find_if(turn.piles().begin(), turn.piles().end(), is);
  if (pile == turn.piles().end()) return {};
  return {pile->cards().begin(), pile->cards().end()};
}

}  // namespace

std::string Param(const std::string& name, const char* fallback) {
  std::string variable = "CROUPIER_PARAM_" + name;
  std::transform(variable.begin(), variable.end(), variable.begin(), ::toupper);
  const char* text = std::getenv(variable.c_str());
  return text ? text : fallback;
}

int Param(const std::string& name, int fallback) {
  const std::string text = Param(name, "");
  return text.empty() ? fallback : std::stoi(text);
}

double Param(const std::string& name, double fallback) {
  const std::string text = Param(name, "");
  return text.empty() ? fallback : std::stod(text);
}

bool Param(const std::string& name, bool fallback) {
  return Param(name, fallback ? "true" : "false") == "true";
}

int Run(const std::function<int(const Turn&)>& choose) {
  return RunWithAmounts(choose, [](const Turn&, const Move& move) { return move.range().least(); });
}

int RunWithAmounts(const std::function<int(const Turn&)>& choose,
                   const std::function<int(const Turn&, const Move&)>& amount) {
  return RunBots([&](const Welcome&) { return std::make_unique<Function>(choose, amount); });
}

int RunBots(const std::function<std::unique_ptr<Bot>(const Welcome&)>& new_bot) {
  const char* address = std::getenv("CROUPIER_ADDRESS");
  const char* token = std::getenv("CROUPIER_TOKEN");
  if (!address || !token) {
    return Fail("CROUPIER_ADDRESS and CROUPIER_TOKEN are not set: try `croupier play`");
  }
  std::cout << std::flush << std::unitbuf;  // In case it no longer goes through stdout.
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetMaxReceiveMessageSize(64 << 20);
  // Pings notice a connection that has died in silence, as when a laptop sleeps.
  const char* keepalive = std::getenv("CROUPIER_KEEPALIVE");
  if (!keepalive || std::string(keepalive) != "0") {
    arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 10'000);
    arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 20'000);
    arguments.SetInt("grpc.http2.ping_timeout_ms", 20'000);
    arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  }
  const auto stub = v1::Referee::NewStub(
      grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments));
  grpc::ClientContext context;
  context.AddMetadata("authorization", std::string("Bearer ") + token);
  const auto stream = stub->Play(&context);

  v1::PlayRequest hello;
  hello.mutable_hello()->set_client("cpp");
  stream->Write(hello);
  v1::PlayResponse first;
  if (!stream->Read(&first)) return Fail(stream->Finish().error_message());
  Play(*stream, [&] { return new_bot(first.welcome()); });
  context.TryCancel();
  return 0;
}

std::vector<std::string> Hand(const Turn& turn) {
  return Cards(turn, [&](const v1::Pile& pile) {
    return pile.name() == "hand" && pile.owner() == turn.seat();
  });
}

std::vector<std::string> Pile(const Turn& turn) {
  return Cards(turn, [](const v1::Pile& pile) { return pile.name() == "pile"; });
}

}  // namespace croupier
