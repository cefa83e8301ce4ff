//! A bot that plays Spades. Another copy of it is its partner.

use croupier::Turn;
use croupier::cards::{ACE_HIGH, rank, strength, suit};

/// Orders the cards of a trick: spades, then the suit that was led, then the rest.
fn power(card: &str, trick: &[String]) -> i32 {
    let bonus = match suit(card) {
        's' => 200,
        other if other == suit(&trick[0]) => 100,
        _ => 0,
    };
    bonus + strength(card, ACE_HIGH)
}

/// Counts a trick for each ace and king, and for each spade past the third.
fn bid(turn: &Turn) -> i32 {
    let hand = turn.hand();
    let high = hand.iter().filter(|card| "AK".contains(rank(card))).count();
    let spades = hand.iter().filter(|card| suit(card) == 's').count();
    let room = 13 - turn.counter("bid", turn.partners()[0]);
    ((high + spades.saturating_sub(3)).max(1) as i32).min(room)
}

/// Returns how much the bot wants to play a card.
fn urge(card: &str, trick: &[String]) -> i32 {
    let Some(best) = trick.iter().map(|other| power(other, trick)).max() else {
        return strength(card, ACE_HIGH); // Lead high.
    };
    let partner_wins = trick.len() >= 2 && power(&trick[trick.len() - 2], trick) == best;
    if !partner_wins && power(card, trick) > best {
        1000 - power(card, trick) // Win as cheaply as possible.
    } else {
        -power(card, trick) // Or else throw the cheapest card.
    }
}

/// Returns the index of one of `turn.moves`: a bid at first, and then a card.
fn choose(turn: &Turn) -> usize {
    if turn.moves[0].cards.is_empty() {
        return turn.find(&format!("bid {}", bid(turn))).unwrap_or(0);
    }
    (0..turn.moves.len())
        .max_by_key(|&index| urge(&turn.moves[index].text, turn.pile()))
        .unwrap_or(0)
}

fn main() {
    croupier::run(choose);
}

#[cfg(test)]
mod tests;
