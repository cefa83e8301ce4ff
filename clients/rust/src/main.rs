//! A bot that plays Thirteen.

use croupier::Turn;
use std::cmp::Reverse;

/// Returns the index of one of `turn.moves`. They are all legal, and come weakest first.
fn choose(turn: &Turn) -> usize {
    let moves = &turn.moves;
    if moves[0].text == "pass" {
        return 1.min(moves.len() - 1); // Beat the pile as cheaply as possible, or else pass.
    }
    // Lead as many cards as possible.
    (0..moves.len())
        .min_by_key(|&index| Reverse(moves[index].cards.len()))
        .unwrap_or(0)
}

fn main() {
    croupier::run(choose);
}

#[cfg(test)]
mod tests;
