import static org.junit.jupiter.api.Assertions.assertEquals;

import croupier.Croupier;
import croupier.v1.Turn;
import org.junit.jupiter.api.Test;

class MainTest {
  @Test
  void itPlaysItsOnlyMoveWithoutSearching() {
    Turn turn = Croupier.newTurn("3s 4d", "2h", "pass");
    assertEquals("pass", turn.getMoves(new Main().choose(turn)).getText());
  }
}
