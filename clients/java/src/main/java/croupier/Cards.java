package croupier;

import java.util.List;
import java.util.stream.IntStream;

/** Helpers for cards, which are strings such as "3s" and "Th". */
public final class Cards {
  /** The ranks from low to high in Thirteen. */
  public static final String THIRTEEN = "3456789TJQKA2";

  /** The ranks from low to high in Hearts, Spades and poker. */
  public static final String ACE_HIGH = "23456789TJQKA";

  private static final String SUITS = "scdh";

  static final List<String> DECK =
      IntStream.range(0, 52)
          .mapToObj(n -> "" + THIRTEEN.charAt(n / 4) + SUITS.charAt(n % 4))
          .toList();

  private Cards() {}

  /** Returns a card's rank, such as 'T' for "Th". */
  public static char rank(String card) {
    return card.charAt(0);
  }

  /** Returns a card's suit, such as 'h' for "Th". */
  public static char suit(String card) {
    return card.charAt(1);
  }

  /** Returns 0 for the lowest card, up to 51 for the highest. Suits break ties. */
  public static int strength(String card, String ranks) {
    return 4 * ranks.indexOf(rank(card)) + SUITS.indexOf(suit(card));
  }
}
