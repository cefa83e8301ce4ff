package croupier;

import croupier.v1.Answer;
import croupier.v1.Answers;
import croupier.v1.Batch;
import croupier.v1.GameEnd;
import croupier.v1.Move;
import croupier.v1.Pile;
import croupier.v1.PlayRequest;
import croupier.v1.PlayResponse;
import croupier.v1.Turn;
import croupier.v1.Welcome;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToIntBiFunction;
import java.util.function.ToIntFunction;

/** Connects a bot to the referee, and hides the handshake and the batches. */
public final class Croupier {
  /** How long a ready answer may wait for others to share its message. */
  private static final long SEND_EVERY_NANOS = 25_000_000;

  private Croupier() {}

  /** Plays with one function from a turn to a move's index, until the referee goes away. */
  public static void run(Bot bot) {
    runBots(welcome -> bot);
  }

  /** The same, with a function that is asked when the chosen move has a range. */
  public static void runWithAmounts(
      ToIntFunction<Turn> choose, ToIntBiFunction<Turn, Move> amount) {
    run(
        new Bot() {
          @Override
          public int choose(Turn turn) {
            return choose.applyAsInt(turn);
          }

          @Override
          public int amount(Turn turn, Move move) {
            return amount.applyAsInt(turn, move);
          }
        });
  }

  /** Plays with a new bot for each table, until the referee goes away. */
  public static void runBots(Function<Welcome, Bot> newBot) {
    Stream stream = Stream.join();
    Map<String, Bot> tables = new HashMap<>();
    Function<String, Bot> at =
        table -> tables.computeIfAbsent(table, unused -> newBot.apply(stream.welcome()));
    for (PlayResponse response = stream.receive(); response != null; response = stream.receive()) {
      Batch batch = response.getBatch();
      long due = System.nanoTime() + SEND_EVERY_NANOS;
      for (GameEnd end : batch.getEndsList()) {
        at.apply(end.getTable()).gameOver(end);
        if (end.getLast()) {
          tables.remove(end.getTable());
        }
      }
      Answers.Builder ready = Answers.newBuilder();
      int left = batch.getTurnsCount();
      for (Turn turn : batch.getTurnsList()) {
        Bot bot = at.apply(turn.getTable());
        int index = bot.choose(turn);
        Answer.Builder answer = ready.addAnswersBuilder().setTurn(turn.getId()).setMove(index);
        if (index >= 0 && index < turn.getMovesCount() && turn.getMoves(index).hasRange()) {
          answer.setAmount(bot.amount(turn, turn.getMoves(index)));
        }
        if (--left == 0 || System.nanoTime() - due >= 0) {
          stream.send(PlayRequest.newBuilder().setAnswers(ready).build());
          ready = Answers.newBuilder();
          due = System.nanoTime() + SEND_EVERY_NANOS;
        }
      }
    }
  }

  /** Returns the bot's own cards. */
  public static List<String> hand(Turn turn) {
    return cards(turn, pile -> pile.getName().equals("hand") && pile.getOwner() == turn.getSeat());
  }

  /** Returns the cards on the table, such as the play to beat. */
  public static List<String> pile(Turn turn) {
    return cards(turn, pile -> pile.getName().equals("pile"));
  }

  private static List<String> cards(Turn turn, Predicate<Pile> wanted) {
    Pile none = Pile.getDefaultInstance();
    return turn.getPilesList().stream().filter(wanted).findFirst().orElse(none).getCardsList();
  }
}
