import static org.junit.jupiter.api.Assertions.assertEquals;

import croupier.Croupier;
import croupier.v1.Turn;
import org.junit.jupiter.api.Test;

class MainTest {
  @Test
  void itPlaysItsOnlyMove() {
    Turn turn = Croupier.newTurn("", "", "flip");
    assertEquals("flip", turn.getMoves(Main.choose(turn)).getText());
  }
}
