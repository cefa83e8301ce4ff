import static croupier.Croupier.NOBODY;
import static croupier.Croupier.counter;
import static croupier.Croupier.find;

import croupier.Cards;
import croupier.Croupier;
import croupier.v1.Move;
import croupier.v1.Turn;
import java.util.List;
import java.util.stream.IntStream;

/** A bot that plays Texas hold'em. */
public final class Main {
  static int highestBet(Turn turn) {
    return IntStream.range(0, turn.getSeats())
        .map(seat -> counter(turn, "bet", seat))
        .max()
        .orElse(0);
  }

  /**
   * Returns the index of one of the turn's moves. They are "check", or "fold" and "call". Then
   * comes "raise", if it is allowed.
   */
  static int choose(Turn turn) {
    List<Character> mine = Croupier.hand(turn).stream().map(Cards::rank).toList();
    List<Character> board = Croupier.pile(turn).stream().map(Cards::rank).toList();
    boolean paired = mine.get(0).equals(mine.get(1)) || mine.stream().anyMatch(board::contains);
    boolean high = mine.stream().allMatch(rank -> "TJQKA".indexOf(rank) >= 0);
    int owed = highestBet(turn) - counter(turn, "bet", turn.getSeat());
    boolean cheap = 3 * owed <= counter(turn, "pot", NOBODY);
    if (find(turn, "raise") >= 0 && cheap && (paired || (high && board.isEmpty()))) {
      return find(turn, "raise");
    }
    return find(turn, owed == 0 ? "check" : paired || high || cheap ? "call" : "fold");
  }

  /** This is asked for a raise. It is the bot's whole bet in this round. */
  static int amount(Turn turn, Move raise) {
    int wanted = highestBet(turn) + counter(turn, "pot", NOBODY) / 2;
    return Math.min(Math.max(wanted, raise.getRange().getLeast()), raise.getRange().getMost());
  }

  public static void main(String[] args) {
    Croupier.runWithAmounts(Main::choose, Main::amount);
  }
}
