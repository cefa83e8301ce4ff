import croupier.Croupier;
import croupier.v1.Turn;

/** A bot that plays any game, at random. */
public final class Main {
  /**
   * Returns the index of one of the turn's moves. They are all legal. `croupier play .` prints a
   * game, from which to learn the moves.
   */
  static int choose(Turn turn) {
    return Integer.remainderUnsigned(turn.getSeed(), turn.getMovesCount());
  }

  public static void main(String[] args) {
    Croupier.run(Main::choose);
  }
}
