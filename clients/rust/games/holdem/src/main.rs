//! A bot that plays Texas hold'em.

use croupier::cards::rank;
use croupier::{Move, NOBODY, Range, Turn};

fn highest_bet(turn: &Turn) -> i32 {
    let bets = (0..turn.seats).map(|seat| turn.counter("bet", seat));
    bets.max().unwrap_or(0)
}

/// Returns the index of one of `turn.moves`. They are `check`, or `fold` and `call`. Then comes
/// `raise`, if it is allowed.
fn choose(turn: &Turn) -> usize {
    let (mine, board): (Vec<_>, _) = (
        turn.hand().iter().map(|card| rank(card)).collect(),
        turn.pile(),
    );
    let paired = mine[0] == mine[1] || board.iter().any(|card| mine.contains(&rank(card)));
    let high = mine.iter().all(|&each| "TJQKA".contains(each));
    let owed = highest_bet(turn) - turn.counter("bet", turn.seat);
    let cheap = 3 * owed <= turn.counter("pot", NOBODY);
    let raises = cheap && (paired || (high && board.is_empty()));
    match turn.find("raise") {
        Some(raise) if raises => raise,
        _ if paired || high || cheap => turn.find("call").unwrap_or(0),
        _ => 0, // The first move is to check, or else to fold.
    }
}

/// This is asked for a raise. It is the bot's whole bet in this round.
fn amount(turn: &Turn, _raise: &Move, range: Range) -> i32 {
    (highest_bet(turn) + turn.counter("pot", NOBODY) / 2).clamp(range.least, range.most)
}

fn main() {
    croupier::run_with_amounts(choose, amount);
}

#[cfg(test)]
mod tests;
