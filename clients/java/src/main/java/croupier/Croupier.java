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
import java.util.Locale;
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
        mark(batch);
        at.apply(end.getTable()).gameOver(end);
        if (end.getLast()) {
          tables.remove(end.getTable());
        }
      }
      Answers.Builder ready = Answers.newBuilder();
      int left = batch.getTurnsCount();
      for (Turn turn : batch.getTurnsList()) {
        mark(batch);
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
      mark(batch);
    }
  }

  /** Tags what the bot prints. */
  private static void mark(Batch batch) {
    if (!batch.getMark().isEmpty()) {
      System.err.print(batch.getMark());
    }
  }

  /** Returns the parameter of this name, or the fallback if the bot was given none. */
  public static String param(String name, String fallback) {
    String text = System.getenv("CROUPIER_PARAM_" + name.toUpperCase(Locale.ROOT));
    return text == null ? fallback : text;
  }

  /** The same, for a whole number. */
  public static int param(String name, int fallback) {
    return Integer.parseInt(param(name, String.valueOf(fallback)));
  }

  /** The same, for any number. */
  public static double param(String name, double fallback) {
    return Double.parseDouble(param(name, String.valueOf(fallback)));
  }

  /** The same, for true or false. */
  public static boolean param(String name, boolean fallback) {
    return Boolean.parseBoolean(param(name, String.valueOf(fallback)));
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
