import croupier.Bot;
import croupier.Croupier;
import croupier.Simulator;
import croupier.v1.Move;
import croupier.v1.Outcome;
import croupier.v1.PlayOutOptions;
import croupier.v1.Turn;
import java.util.Collections;
import java.util.Comparator;

/** A bot that searches. It needs no rules, because Croupier's simulator has them. */
public final class Main implements Bot {
  static final int SAMPLES = Croupier.param("samples", 40);
  static final double CAUTION = Croupier.param("caution", 0.7);
  static Simulator simulator;

  /** It goes with the latest choice, if that has a range. */
  int amount;

  /** Counts a doubtful lead for less. The first outcome is the house's move, and has no error. */
  static double worth(Outcome outcome) {
    return outcome.getMean() - CAUTION * outcome.getError();
  }

  /** Plays each promising move out in many guesses at the hidden cards, and takes the best. */
  @Override
  public int choose(Turn turn) {
    if (turn.getMovesCount() == 1) {
      return 0;
    }
    var options = PlayOutOptions.newBuilder().setSamples(SAMPLES).setPromising(true);
    Outcome best =
        Collections.max(simulator.playOut(turn, options), Comparator.comparing(Main::worth));
    amount = best.getAmount();
    return best.getMove();
  }

  @Override
  public int amount(Turn turn, Move move) {
    return Math.max(amount, move.getRange().getLeast());
  }

  public static void main(String[] args) {
    simulator = new Simulator();
    Croupier.run(new Main());
  }
}
