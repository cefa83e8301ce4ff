import static org.junit.jupiter.api.Assertions.assertEquals;

import croupier.Croupier;
import croupier.v1.Turn;
import org.junit.jupiter.api.Test;

class MainTest {
  @Test
  void itRaisesWithAPair() {
    Turn turn = Croupier.newTurn("9s 9h", "", "check", "raise 200..1000");
    assertEquals("raise", turn.getMoves(Main.choose(turn)).getText());
  }
}
