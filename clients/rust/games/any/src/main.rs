//! A bot that plays any game, at random.

use croupier::Turn;

/// Returns the index of one of `turn.moves`. They are all legal.
/// `croupier play .` prints a game, from which to learn the moves.
fn choose(turn: &Turn) -> usize {
    turn.seed as usize % turn.moves.len()
}

fn main() {
    croupier::run(choose);
}

#[cfg(test)]
mod tests;
