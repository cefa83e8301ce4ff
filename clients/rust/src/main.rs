//! A card-playing bot for Croupier.

use croupier::{Move, Range, Turn};
use std::cmp::Reverse;

/// The index of one of `turn.moves`. They are all legal, and come weakest first.
fn choose(turn: &Turn) -> usize {
    let moves = &turn.moves;
    let pair = matches!(turn.hand(), [one, other] if one[..1] == other[..1]);
    if pair && moves[moves.len() - 1].range.is_some() {
        return moves.len() - 1; // In poker, raise with a pair.
    }
    if moves[0].text == "pass" || moves[0].text == "fold" {
        return 1.min(moves.len() - 1); // Beat the pile as cheaply as possible, or else pass.
    }
    // Lead as many cards as possible.
    (0..moves.len())
        .min_by_key(|&index| Reverse(moves[index].cards.len()))
        .unwrap_or(0)
}

/// Asked when the chosen move has a range, as a raise does.
fn amount(_turn: &Turn, _chosen: &Move, range: Range) -> i32 {
    range.most.min(2 * range.least)
}

fn main() {
    croupier::run_with_amounts(choose, amount);
}
