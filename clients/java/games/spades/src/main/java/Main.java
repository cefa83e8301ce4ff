import static croupier.Cards.ACE_HIGH;
import static croupier.Cards.rank;
import static croupier.Cards.strength;
import static croupier.Cards.suit;

import croupier.Croupier;
import croupier.v1.Move;
import croupier.v1.Turn;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/** A bot that plays Spades. Another copy of it is its partner. */
public final class Main {
  /** Orders the cards of a trick: spades, then the suit that was led, then the rest. */
  static int power(String card, List<String> trick) {
    int bonus = suit(card) == 's' ? 200 : suit(card) == suit(trick.get(0)) ? 100 : 0;
    return bonus + strength(card, ACE_HIGH);
  }

  /** Counts a trick for each ace and king, and for each spade past the third. */
  static long bid(Turn turn) {
    List<String> hand = Croupier.hand(turn);
    long high = hand.stream().filter(card -> rank(card) == 'A' || rank(card) == 'K').count();
    long spades = hand.stream().filter(card -> suit(card) == 's').count();
    int room = 13 - Croupier.counter(turn, "bid", Croupier.partners(turn)[0]);
    return Math.min(Math.max(high + Math.max(spades - 3, 0), 1), room);
  }

  /** Returns how much the bot wants to play a card. */
  static int urge(String card, List<String> trick) {
    if (trick.isEmpty()) {
      return strength(card, ACE_HIGH); // Lead high.
    }
    int best = trick.stream().mapToInt(other -> power(other, trick)).max().orElseThrow();
    boolean partnerWins = trick.size() >= 2 && power(trick.get(trick.size() - 2), trick) == best;
    if (!partnerWins && power(card, trick) > best) {
      return 1000 - power(card, trick); // Win as cheaply as possible.
    }
    return -power(card, trick); // Or else throw the cheapest card.
  }

  /** Returns the index of one of the turn's moves: a bid at first, and then a card. */
  static int choose(Turn turn) {
    List<Move> moves = turn.getMovesList();
    if (moves.get(0).getCardsCount() == 0) {
      return Croupier.find(turn, "bid " + bid(turn));
    }
    Comparator<Move> byUrge =
        Comparator.comparing(move -> urge(move.getText(), Croupier.pile(turn)));
    return moves.indexOf(Collections.max(moves, byUrge));
  }

  public static void main(String[] args) {
    Croupier.run(Main::choose);
  }
}
