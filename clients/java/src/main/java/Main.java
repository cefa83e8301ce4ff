import croupier.Croupier;
import croupier.v1.Move;
import croupier.v1.Turn;
import java.util.List;

/** A card-playing bot for Croupier. */
public final class Main {
  /** Returns the index of one of the turn's moves. They are all legal, and come weakest first. */
  static int choose(Turn turn) {
    List<Move> moves = turn.getMovesList();
    long ranks = Croupier.hand(turn).stream().map(card -> card.charAt(0)).distinct().count();
    if (moves.get(moves.size() - 1).hasRange() && ranks == 1) {
      return moves.size() - 1; // In poker, raise with a pair.
    }
    if (List.of("pass", "fold").contains(moves.get(0).getText())) {
      return Math.min(1, moves.size() - 1); // Beat the pile as cheaply as possible, or else pass.
    }
    int best = 0; // Lead as many cards as possible.
    for (int index = 1; index < moves.size(); index++) {
      if (moves.get(index).getCardsCount() > moves.get(best).getCardsCount()) {
        best = index;
      }
    }
    return best;
  }

  /** Asked when the chosen move has a range, as a raise does. */
  static int amount(Turn turn, Move move) {
    return Math.min(2 * move.getRange().getLeast(), move.getRange().getMost());
  }

  public static void main(String[] args) {
    Croupier.runWithAmounts(Main::choose, Main::amount);
  }
}
