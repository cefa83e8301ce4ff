#include "croupier/client.h"

#include <grpcpp/grpcpp.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <mutex>
#include <stdexcept>
#include <thread>
#include <unordered_map>

#include "referee.grpc.pb.h"

namespace croupier {
namespace {

using Clock = std::chrono::steady_clock;
using Stream = grpc::ClientReaderWriter<v1::PlayRequest, v1::PlayResponse>;

// How long a ready answer may wait for others to share its message.
constexpr std::chrono::milliseconds kSendEvery{25};
// An answer of more bytes than this is sent at once, to keep messages small.
constexpr size_t kLongAnswer = 300;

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

bool has_simulator = false;
std::mutex drafts_lock;
std::unordered_map<uint32_t, v1::Answer> drafts;  // Notes and mixes, until their turn is answered.

void Choose(Bot& bot, const Turn& turn, v1::Answer& answer) {
  answer.set_turn(turn.id());
  const int index = bot.Choose(turn);
  answer.set_move(index);
  if (index >= 0 && index < turn.moves_size() && turn.moves(index).has_range()) {
    answer.set_amount(bot.Amount(turn, turn.moves(index)));
  }
  const std::lock_guard guard(drafts_lock);
  if (auto draft = drafts.extract(turn.id())) answer.MergeFrom(draft.mapped());
}

// Works through the referee's batches, with one bot for each table.
class Player {
 public:
  Player(Stream& stream, std::function<std::unique_ptr<Bot>()> new_bot)
      : stream_(stream), new_bot_(std::move(new_bot)) {}

  void Play(bool concurrently) {
    while (true) {
      google::protobuf::Arena arena;  // A batch is thousands of small objects.
      auto& response = *v1::PlayResponse::default_instance().New(&arena);
      if (!stream_.Read(&response)) return;
      const v1::Batch& batch = response.batch();
      for (const GameEnd& end : batch.ends()) {
        TagOutput(batch);
        At(end.table())->GameOver(end);
        if (end.last()) tables_.erase(end.table());
      }
      if (concurrently) {
        for (const Turn& turn : batch.turns()) AnswerOnThread(turn);
      } else {
        AnswerInOrder(batch);
      }
    }
  }

 private:
  static void TagOutput(const v1::Batch& batch) { std::fputs(batch.mark().c_str(), stderr); }

  const std::shared_ptr<Bot>& At(const std::string& table) {
    auto& bot = tables_[table];
    if (!bot) bot = new_bot_();
    return bot;
  }

  // It ignores an error, because the next read then fails.
  void Send(const v1::PlayRequest& request) {
    const std::lock_guard guard(sending_);
    stream_.Write(request);
  }

  void AnswerInOrder(const v1::Batch& batch) {
    v1::PlayRequest ready;
    auto due = Clock::now() + kSendEvery;
    int left = batch.turns_size();
    for (const Turn& turn : batch.turns()) {
      TagOutput(batch);
      v1::Answer& answer = *ready.mutable_answers()->add_answers();
      Choose(*At(turn.table()), turn, answer);
      if (--left == 0 || answer.ByteSizeLong() > kLongAnswer || Clock::now() >= due) {
        Send(ready);
        ready.mutable_answers()->Clear();
        due = Clock::now() + kSendEvery;
      }
    }
    TagOutput(batch);
  }

  void AnswerOnThread(const Turn& turn) {
    std::thread([this, turn, bot = At(turn.table())] {
      v1::PlayRequest request;
      Choose(*bot, turn, *request.mutable_answers()->add_answers());
      Send(request);
    }).detach();
  }

  Stream& stream_;
  const std::function<std::unique_ptr<Bot>()> new_bot_;
  std::unordered_map<std::string, std::shared_ptr<Bot>> tables_;
  std::mutex sending_;
};

std::shared_ptr<grpc::Channel> Dial(const std::string& address, bool pings) {
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetMaxReceiveMessageSize(64 << 20);
  if (pings) {  // They notice a connection that has died in silence, as when a laptop sleeps.
    arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 10'000);
    arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 20'000);
    arguments.SetInt("grpc.http2.ping_timeout_ms", 20'000);
    arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  }
  return grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments);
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

int Run(const std::function<int(const Turn&)>& choose, Options options) {
  const auto least = [](const Turn&, const Move& move) { return move.range().least(); };
  return RunWithAmounts(choose, least, options);
}

int RunWithAmounts(const std::function<int(const Turn&)>& choose,
                   const std::function<int(const Turn&, const Move&)>& amount, Options options) {
  return RunBots([&](const Welcome&) { return std::make_unique<Function>(choose, amount); },
                 options);
}

int RunBots(const std::function<std::unique_ptr<Bot>(const Welcome&)>& new_bot, Options options) {
  const char* address = std::getenv("CROUPIER_ADDRESS");
  const char* token = std::getenv("CROUPIER_TOKEN");
  if (!address || !token) {
    return Fail("CROUPIER_ADDRESS and CROUPIER_TOKEN are not set: try `croupier play`");
  }
  std::cout << std::flush << std::unitbuf;  // In case it no longer goes through stdout.
  const char* keepalive = std::getenv("CROUPIER_KEEPALIVE");
  const auto stub =
      v1::Referee::NewStub(Dial(address, !keepalive || std::string(keepalive) != "0"));
  grpc::ClientContext context;
  context.AddMetadata("authorization", std::string("Bearer ") + token);
  const auto stream = stub->Play(&context);

  v1::PlayRequest request;
  v1::Hello& hello = *request.mutable_hello();
  hello.set_client("cpp");
  hello.set_concurrency(options.concurrency);
  hello.set_wants_text(options.text);
  hello.set_wants_history(has_simulator);
  hello.set_stateless(options.stateless);
  stream->Write(request);
  v1::PlayResponse first;
  if (!stream->Read(&first)) return Fail(stream->Finish().error_message());
  internal::welcome = first.welcome();
  Player player(*stream, [&] { return new_bot(internal::welcome); });
  player.Play(options.concurrency > 1);
  if (options.concurrency > 1) std::_Exit(0);  // Its threads may still be using the stream.
  context.TryCancel();
  return 0;
}

void Note(const Turn& turn, const std::string& text) {
  const std::lock_guard guard(drafts_lock);
  drafts[turn.id()].set_note(text);
}

int Mix(const Turn& turn, const std::map<std::string, double>& probabilities) {
  const std::lock_guard guard(drafts_lock);
  *drafts[turn.id()].mutable_mix() = {probabilities.begin(), probabilities.end()};
  return -1;
}

struct Simulator::Connection {
  std::unique_ptr<v1::Simulator::Stub> stub;
  std::string token;

  template <typename Request, typename Response>
  Response Call(grpc::Status (v1::Simulator::Stub::*method)(grpc::ClientContext*, const Request&,
                                                            Response*),
                const Request& request) const {
    grpc::ClientContext context;
    context.AddMetadata("authorization", "Bearer " + token);
    Response response;
    const grpc::Status status = (*stub.*method)(&context, request, &response);
    if (!status.ok()) throw std::runtime_error("the simulator failed: " + status.error_message());
    return response;
  }
};

Simulator::Simulator() {
  // The simulator keeps reading from its end of this pipe, and stops when this process has gone.
  int to_child[2], from_child[2];
  if (pipe(to_child) || pipe(from_child)) throw std::runtime_error("the simulator has no pipes");
  const char* python = std::getenv("CROUPIER_PYTHON");
  if (!python) python = "python3";
  if (fork() == 0) {
    dup2(to_child[0], STDIN_FILENO);
    dup2(from_child[1], STDOUT_FILENO);
    close(to_child[1]);
    execlp(python, python, "-P", "-m", "tournaments.simulator", nullptr);
    _exit(127);
  }
  close(from_child[1]);
  char address[100], token[100];
  FILE* output = fdopen(from_child[0], "r");
  const int found = std::fscanf(output, "%99s %99s", address, token);
  std::fclose(output);
  if (found != 2) throw std::runtime_error("the simulator did not start");
  connection_.reset(new Connection{v1::Simulator::NewStub(Dial(address, false)), token});
  has_simulator = true;
}

std::vector<Outcome> Simulator::PlayOut(const Turn& turn, const PlayOutOptions& options) const {
  v1::PlayOutRequest request;
  *request.mutable_welcome() = internal::welcome;
  *request.mutable_turn() = turn;
  *request.mutable_options() = options;
  const auto response = connection_->Call(&v1::Simulator::Stub::PlayOut, request);
  return {response.outcomes().begin(), response.outcomes().end()};
}

Position Simulator::Sample(const Turn& turn, uint32_t seed) const {
  v1::SampleRequest request;
  *request.mutable_welcome() = internal::welcome;
  *request.mutable_turn() = turn;
  request.set_seed(seed);
  return connection_->Call(&v1::Simulator::Stub::Sample, request).position();
}

Position Simulator::Apply(const Position& position, const std::vector<std::string>& moves) const {
  v1::ApplyRequest request;
  request.set_position(position.id());
  for (const std::string& move : moves) request.add_moves(move);
  return connection_->Call(&v1::Simulator::Stub::Apply, request).position();
}

v1::ExpandResponse Simulator::Expand(const v1::ExpandRequest& request) const {
  return connection_->Call(&v1::Simulator::Stub::Expand, request);
}

}  // namespace croupier
