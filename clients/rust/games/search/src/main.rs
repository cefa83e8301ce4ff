//! A bot that searches. It needs no rules, because Croupier's simulator has them.

use croupier::{Bot, Move, Outcome, PlayOutOptions, Range, Simulator, Turn, param};
use std::sync::LazyLock;

static SIMULATOR: LazyLock<Simulator> = LazyLock::new(Simulator::start);

/// Counts a doubtful lead for less. The first outcome is the house's move, and has no error.
fn worth(outcome: &Outcome) -> f64 {
    outcome.mean - param("caution", 0.7) * outcome.error
}

#[derive(Default)]
struct Searcher {
    /// It goes with the latest choice, if that has a range.
    amount: i32,
}

impl Bot for Searcher {
    /// Plays each promising move out in many guesses at the hidden cards, and takes the best.
    fn choose(&mut self, turn: &Turn) -> usize {
        if turn.moves.len() == 1 {
            return 0;
        }
        let options = PlayOutOptions {
            samples: param("samples", 40),
            promising: true,
            ..Default::default()
        };
        let outcomes = SIMULATOR.play_out(turn, options);
        let by_worth = |a: &&Outcome, b: &&Outcome| worth(b).total_cmp(&worth(a));
        let best = outcomes.iter().min_by(by_worth).expect("a legal move");
        self.amount = best.amount;
        best.r#move as usize
    }

    fn amount(&mut self, _turn: &Turn, _chosen: &Move, range: Range) -> i32 {
        self.amount.max(range.least)
    }
}

fn main() {
    LazyLock::force(&SIMULATOR);
    croupier::run_bots(|_| Searcher::default());
}

#[cfg(test)]
mod tests;
