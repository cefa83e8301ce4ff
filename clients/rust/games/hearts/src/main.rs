//! A bot that plays Hearts.

use croupier::cards::{ACE_HIGH, strength, suit};
use croupier::{Move, Turn};

fn danger(card: &str) -> i32 {
    if card == "Qs" {
        100
    } else {
        strength(card, ACE_HIGH)
    }
}

/// Says whether the card would be the best of the trick so far.
fn takes(card: &str, trick: &[String]) -> bool {
    let beats_it = |other: &String| {
        suit(other) == suit(card) && strength(other, ACE_HIGH) > strength(card, ACE_HIGH)
    };
    trick.is_empty() || (suit(card) == suit(&trick[0]) && !trick.iter().any(beats_it))
}

/// Returns how much the bot wants to make a move.
fn urge(turn: &Turn, choice: &Move) -> i32 {
    let card = &choice.cards[0];
    if choice.kind == "pass" || !takes(card, turn.pile()) {
        danger(card) // Get rid of the worst card that cannot take the trick.
    } else {
        -1 - danger(card) // Otherwise play low.
    }
}

/// Returns the index of one of `turn.moves`. Each is one card: to pass, and then to play.
fn choose(turn: &Turn) -> usize {
    (0..turn.moves.len())
        .max_by_key(|&index| urge(turn, &turn.moves[index]))
        .unwrap_or(0)
}

fn main() {
    croupier::run(choose);
}

#[cfg(test)]
mod tests;
