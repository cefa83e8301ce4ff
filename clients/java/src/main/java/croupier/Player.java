package croupier;

import croupier.v1.Answer;
import croupier.v1.Batch;
import croupier.v1.GameEnd;
import croupier.v1.Hello;
import croupier.v1.PlayResponse;
import croupier.v1.Turn;
import croupier.v1.Welcome;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** Works through the referee's batches, with one bot for each table. */
final class Player {
  /** The notes and mixes of the turns that have not been answered yet, by their ids. */
  private static final Map<Integer, Answer.Builder> DRAFTS = new ConcurrentHashMap<>();

  /** How long a ready answer may wait for others to share its message. */
  private static final long SEND_EVERY_NANOS = 25_000_000;

  /** An answer of more bytes than this is sent at once, to keep messages small. */
  private static final int LONG_ANSWER = 300;

  private final Map<String, Bot> tables = new HashMap<>();
  private final Function<Welcome, Bot> newBot;
  private final boolean isConcurrent;
  private final Stream stream;

  Player(Function<Welcome, Bot> newBot, Hello hello) {
    this.newBot = newBot;
    isConcurrent = hello.getConcurrency() > 1;
    stream = Stream.join(hello);
  }

  void play() {
    for (PlayResponse response = stream.receive(); response != null; response = stream.receive()) {
      Batch batch = response.getBatch();
      for (GameEnd end : batch.getEndsList()) {
        mark(batch);
        at(end.getTable()).gameOver(end);
        if (end.getLast()) {
          tables.remove(end.getTable());
        }
      }
      if (isConcurrent) {
        batch.getTurnsList().forEach(this::answerOnThread);
      } else {
        answerInOrder(batch);
      }
    }
  }

  private Bot at(String table) {
    return tables.computeIfAbsent(table, unused -> newBot.apply(Stream.welcome));
  }

  private void answerInOrder(Batch batch) {
    List<Answer> ready = new ArrayList<>();
    long due = System.nanoTime() + SEND_EVERY_NANOS;
    int left = batch.getTurnsCount();
    for (Turn turn : batch.getTurnsList()) {
      mark(batch);
      Answer answer = answer(at(turn.getTable()), turn);
      ready.add(answer);
      if (--left == 0 || answer.getSerializedSize() > LONG_ANSWER || System.nanoTime() - due >= 0) {
        stream.send(ready);
        ready.clear();
        due = System.nanoTime() + SEND_EVERY_NANOS;
      }
    }
    mark(batch);
  }

  private void answerOnThread(Turn turn) {
    Bot bot = at(turn.getTable());
    Thread thread = new Thread(() -> stream.send(List.of(answer(bot, turn))));
    thread.setDaemon(true);
    thread.setUncaughtExceptionHandler(
        (unused, error) -> {
          error.printStackTrace();
          System.exit(1); // As an exception on the main thread does.
        });
    thread.start();
  }

  private static Answer answer(Bot bot, Turn turn) {
    int index = bot.choose(turn);
    Answer.Builder answer = draft(turn).setTurn(turn.getId()).setMove(index);
    if (index >= 0 && index < turn.getMovesCount() && turn.getMoves(index).hasRange()) {
      answer.setAmount(bot.amount(turn, turn.getMoves(index)));
    }
    return DRAFTS.remove(turn.getId()).build();
  }

  static Answer.Builder draft(Turn turn) {
    return DRAFTS.computeIfAbsent(turn.getId(), unused -> Answer.newBuilder());
  }

  /** Tags what the bot prints. */
  private static void mark(Batch batch) {
    if (!batch.getMark().isEmpty()) {
      System.err.print(batch.getMark());
    }
  }
}
