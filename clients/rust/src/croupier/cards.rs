//! Helpers for cards, which are strings such as `3s` and `Th`.

/// The ranks from low to high in Thirteen.
pub const THIRTEEN: &str = "3456789TJQKA2";
/// The ranks from low to high in Hearts, Spades and poker.
pub const ACE_HIGH: &str = "23456789TJQKA";
const SUITS: &str = "scdh";

/// Returns a card's rank, such as `'T'` for `"Th"`.
pub fn rank(card: &str) -> char {
    card.as_bytes()[0].into()
}

/// Returns a card's suit, such as `'h'` for `"Th"`.
pub fn suit(card: &str) -> char {
    card.as_bytes()[1].into()
}

/// Returns 0 for the lowest card, up to 51 for the highest. Suits break ties.
pub fn strength(card: &str, ranks: &str) -> i32 {
    let place = |order: &str, letter| order.find(letter).expect("a card such as Th") as i32;
    4 * place(ranks, rank(card)) + place(SUITS, suit(card))
}

pub(crate) fn usual_deck() -> Vec<String> {
    let of_rank = |rank| SUITS.chars().map(move |suit| format!("{rank}{suit}"));
    THIRTEEN.chars().flat_map(of_rank).collect()
}
