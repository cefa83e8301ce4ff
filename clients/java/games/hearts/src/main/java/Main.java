import static croupier.Cards.ACE_HIGH;
import static croupier.Cards.strength;
import static croupier.Cards.suit;

import croupier.Croupier;
import croupier.v1.Move;
import croupier.v1.Turn;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/** A bot that plays Hearts. */
public final class Main {
  static int danger(String card) {
    return card.equals("Qs") ? 100 : strength(card, ACE_HIGH);
  }

  /** Says whether the card would be the best of the trick so far. */
  static boolean takes(String card, List<String> trick) {
    for (String other : trick) {
      if (suit(other) == suit(card) && strength(other, ACE_HIGH) > strength(card, ACE_HIGH)) {
        return false;
      }
    }
    return trick.isEmpty() || suit(card) == suit(trick.get(0));
  }

  /** Returns how much the bot wants to make a move. */
  static int urge(Turn turn, Move move) {
    String card = move.getCards(0);
    if (move.getKind().equals("pass") || !takes(card, Croupier.pile(turn))) {
      return danger(card); // Get rid of the worst card that cannot take the trick.
    }
    return -1 - danger(card); // Otherwise play low.
  }

  /** Returns the index of one of the turn's moves. Each is one card: to pass, and then to play. */
  static int choose(Turn turn) {
    List<Move> moves = turn.getMovesList();
    return moves.indexOf(Collections.max(moves, Comparator.comparing(move -> urge(turn, move))));
  }

  public static void main(String[] args) {
    Croupier.run(Main::choose);
  }
}
