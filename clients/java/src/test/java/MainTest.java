import static org.junit.jupiter.api.Assertions.assertEquals;

import croupier.Croupier;
import croupier.v1.Turn;
import org.junit.jupiter.api.Test;

class MainTest {
  @Test
  void itBeatsThePileCheaply() {
    Turn turn = Croupier.newTurn("3s 4d 9c 2h", "4h", "pass", "9c", "2h");
    assertEquals("9c", turn.getMoves(Main.choose(turn)).getText());
  }
}
