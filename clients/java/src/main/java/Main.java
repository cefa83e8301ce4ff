import croupier.Croupier;
import croupier.v1.Move;
import croupier.v1.Turn;
import java.util.List;

/** A bot that plays Thirteen. */
public final class Main {
  /** Returns the index of one of the turn's moves. They are all legal, and come weakest first. */
  static int choose(Turn turn) {
    List<Move> moves = turn.getMovesList();
    if (moves.get(0).getText().equals("pass")) {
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

  public static void main(String[] args) {
    Croupier.run(Main::choose);
  }
}
