import croupier.Bot;
import croupier.Cards;
import croupier.Croupier;
import croupier.Options;
import croupier.Simulator;
import croupier.v1.GameEnd;
import croupier.v1.Move;
import croupier.v1.PlayOutOptions;
import croupier.v1.Turn;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

public final class Main implements Bot {
  private static Simulator simulator;
  private int count;

  static String helpers(Turn turn) {
    String card = Croupier.hand(turn).get(0);
    List<Object> found =
        new ArrayList<>(
            List.of(
                Croupier.hand(turn),
                Croupier.pile(turn),
                Croupier.cards(turn, "taken", 1),
                Croupier.counter(turn, "bid", 1),
                Croupier.counter(turn, "pot", Croupier.NOBODY),
                Arrays.toString(Croupier.handSizes(turn)),
                Croupier.unseen(turn),
                Arrays.toString(Croupier.partners(turn)),
                Croupier.find(turn, "2h"),
                Cards.rank(card),
                Cards.suit(card),
                Cards.strength(card, Cards.THIRTEEN),
                Cards.strength(card, Cards.ACE_HIGH)));
    for (Move move : turn.getMovesList()) {
      found.add(
          List.of(move.getText(), move.getKind(), move.getCardsList(), move.getRange().getMost()));
    }
    return found.toString();
  }

  static String simulated(Turn turn) {
    var sample = simulator.sample(turn, 7);
    var after = simulator.apply(sample, sample.getTurn().getMoves(0).getText());
    var last = simulator.playOut(turn, PlayOutOptions.newBuilder().setSamples(3)).get(1);
    return List.of(
            sample.getHands(1).getCardsList(),
            after.getTurn().getSeat(),
            last.getText(),
            last.getPlayOuts())
        .toString();
  }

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
      LockSupport.parkNanos(10_000_000);
    }
    if (turn.getSeed() == 6) {
      return Croupier.mix(turn, java.util.Map.of("pass", 0.25, "raise 7", 0.75));
    }
    switch (turn.getSeed()) {
      case 3 -> Croupier.note(turn, helpers(turn));
      case 4 ->
          Croupier.note(
              turn,
              helpers(Croupier.newTurn("Ts 2h", "9d", "pass", "give Ts", "2h", "raise 2..9")));
      case 5 -> Croupier.note(turn, simulated(turn));
      default -> {}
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
    simulator = Croupier.param("search", false) ? new Simulator() : null;
    Croupier.runBots(
        welcome -> new Main(), new Options().concurrency(Croupier.param("concurrency", 1)));
  }
}
