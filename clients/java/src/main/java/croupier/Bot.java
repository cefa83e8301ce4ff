package croupier;

import croupier.v1.GameEnd;
import croupier.v1.Move;
import croupier.v1.Turn;

/** Plays one seat for one match. */
@FunctionalInterface
public interface Bot {
  /** Returns the index of one of the turn's moves. */
  int choose(Turn turn);

  /** Asked when the chosen move has a range. The amount must be within it. */
  default int amount(Turn turn, Move move) {
    return move.getRange().getLeast();
  }

  /** Hears how a game ended. This runs on the clock. */
  default void gameOver(GameEnd end) {}
}
