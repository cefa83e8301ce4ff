package croupier;

import croupier.v1.Counter;
import croupier.v1.Move;
import croupier.v1.Pile;
import croupier.v1.Range;
import croupier.v1.Turn;
import croupier.v1.Welcome;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToIntBiFunction;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;

/** All that a bot calls: to run, to read its parameters and to read a turn. */
public final class Croupier {
  /** The owner of a pile or a counter that belongs to no seat. */
  public static final int NOBODY = -1;

  private Croupier() {}

  /** Plays with one function from a turn to a move's index, until the referee goes away. */
  public static void run(Bot bot) {
    run(bot, new Options());
  }

  /** The same, with options. */
  public static void run(Bot bot, Options options) {
    runBots(welcome -> bot, options);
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
    runBots(newBot, new Options());
  }

  /** The same, with options. */
  public static void runBots(Function<Welcome, Bot> newBot, Options options) {
    new Player(newBot, options.hello()).play();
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
    return cards(turn, "hand", turn.getSeat());
  }

  /** Returns the cards on the table, such as the play to beat. */
  public static List<String> pile(Turn turn) {
    return cards(turn, pile -> pile.getName().equals("pile"));
  }

  /** Returns the cards that the bot can see in one pile. */
  public static List<String> cards(Turn turn, String name, int owner) {
    return cards(turn, pile -> pile.getName().equals(name) && pile.getOwner() == owner);
  }

  private static List<String> cards(Turn turn, Predicate<Pile> wanted) {
    Pile none = Pile.getDefaultInstance();
    return turn.getPilesList().stream().filter(wanted).findFirst().orElse(none).getCardsList();
  }

  /** Returns a counter's value, or 0 if there is none. */
  public static int counter(Turn turn, String name, int owner) {
    for (Counter counter : turn.getCountersList()) {
      if (counter.getName().equals(name) && counter.getOwner() == owner) {
        return counter.getValue();
      }
    }
    return 0;
  }

  /** Returns how many cards each seat has. */
  public static int[] handSizes(Turn turn) {
    int[] sizes = new int[turn.getSeats()];
    for (Pile pile : turn.getPilesList()) {
      if (List.of("hand", "stack").contains(pile.getName()) && pile.getOwner() != NOBODY) {
        sizes[pile.getOwner()] += pile.getSize();
      }
    }
    return sizes;
  }

  /** Returns the cards that the bot cannot see in any pile. */
  public static List<String> unseen(Turn turn) {
    Welcome welcome = Stream.welcome;
    List<String> left =
        new ArrayList<>(welcome.hasDeck() ? welcome.getDeck().getCardsList() : Cards.DECK);
    turn.getPilesList().forEach(pile -> pile.getCardsList().forEach(left::remove));
    return left;
  }

  /** Returns the other seats on the bot's side. */
  public static int[] partners(Turn turn) {
    return IntStream.range(0, turn.getSidesCount())
        .filter(
            seat -> seat != turn.getSeat() && turn.getSides(seat) == turn.getSides(turn.getSeat()))
        .toArray();
  }

  /** Returns the index of the legal move with this text, or -1. */
  public static int find(Turn turn, String text) {
    return turn.getMovesList().stream().map(Move::getText).toList().indexOf(text);
  }

  /** Keeps some text with the move that is chosen for this turn, such as the reasons for it. */
  public static void note(Turn turn, String text) {
    Player.draft(turn).setNote(text);
  }

  /**
   * Has the referee draw the move, from a probability for each text, such as "raise 200". Return
   * its result from choose.
   */
  public static int mix(Turn turn, Map<String, Double> probabilities) {
    Player.draft(turn).clearMix().putAllMix(probabilities);
    return -1;
  }

  /**
   * Builds a turn for a unit test, for seat 0 of two. Spaces separate the cards. Write a move that
   * has a range as "raise 200..1000".
   */
  public static Turn newTurn(String hand, String pile, String... moves) {
    return Turn.newBuilder()
        .setSeats(2)
        .setNumber(1)
        .addPiles(newPile("hand", 0, hand))
        .addPiles(newPile("hand", 1, hand).clearCards())
        .addPiles(newPile("pile", NOBODY, pile))
        .addAllMoves(Arrays.stream(moves).map(Croupier::newMove).toList())
        .build();
  }

  private static List<String> words(String text) {
    return text.isBlank() ? List.of() : List.of(text.strip().split(" +"));
  }

  private static Pile.Builder newPile(String name, int owner, String cards) {
    return Pile.newBuilder()
        .setName(name)
        .setOwner(owner)
        .setSize(words(cards).size())
        .addAllCards(words(cards));
  }

  private static Move newMove(String text) {
    Move.Builder move = Move.newBuilder();
    List<String> words = words(text);
    String[] ends = words.get(words.size() - 1).split("[.][.]");
    if (ends.length == 2) {
      move.setRange(
          Range.newBuilder()
              .setLeast(Integer.parseInt(ends[0]))
              .setMost(Integer.parseInt(ends[1])));
      words = words.subList(0, words.size() - 1);
    }
    return move.setText(String.join(" ", words))
        .setKind(Cards.DECK.contains(words.get(0)) ? "play" : words.get(0))
        .addAllCards(words.stream().filter(Cards.DECK::contains).toList())
        .build();
  }
}
