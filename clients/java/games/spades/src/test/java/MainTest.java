import static org.junit.jupiter.api.Assertions.assertEquals;

import croupier.Croupier;
import croupier.v1.Turn;
import org.junit.jupiter.api.Test;

class MainTest {
  @Test
  void itWinsAsCheaplyAsItCan() {
    Turn turn = Croupier.newTurn("4d Jd Ad", "9d", "4d", "Jd", "Ad");
    assertEquals("Jd", turn.getMoves(Main.choose(turn)).getText());
  }
}
