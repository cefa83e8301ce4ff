import static org.junit.jupiter.api.Assertions.assertEquals;

import croupier.Croupier;
import croupier.v1.Turn;
import org.junit.jupiter.api.Test;

class MainTest {
  @Test
  void itDropsTheQueenUnderTheKing() {
    Turn turn = Croupier.newTurn("3s Qs As", "Ks", "3s", "Qs", "As");
    assertEquals("Qs", turn.getMoves(Main.choose(turn)).getText());
  }
}
