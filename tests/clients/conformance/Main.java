import croupier.Bot;
import croupier.Croupier;
import croupier.v1.GameEnd;
import croupier.v1.Move;
import croupier.v1.Turn;

public final class Main implements Bot {
  private int count;

  @Override
  public int choose(Turn turn) {
    if (turn.getSeed() == 2) {
      System.out.println("thinking");
      System.out.println(
          String.format(
              "%d %.1f %b %s",
              Croupier.param("depth", 1),
              Croupier.param("greed", 0.5),
              Croupier.param("bold", false),
              Croupier.param("style", "plain")));
    }
    long until = System.nanoTime() + (turn.getSeed() == 1 ? 300_000_000 : 0);
    while (System.nanoTime() < until) {
      Thread.onSpinWait();
    }
    count += 1 + turn.getEventsCount() + Croupier.hand(turn).size() + Croupier.pile(turn).size();
    return count % turn.getMovesCount();
  }

  @Override
  public int amount(Turn turn, Move move) {
    return move.getRange().getMost() - 1;
  }

  @Override
  public void gameOver(GameEnd end) {
    count += end.getPlaces(0);
  }

  public static void main(String[] args) {
    Croupier.runBots(welcome -> new Main());
  }
}
