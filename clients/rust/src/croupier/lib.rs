//! Connects a bot to the referee, and hides the handshake and the batches.

use std::cell::RefCell;
use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use prost::Message;

pub mod cards;
mod simulator;
mod stream;
mod turn;
mod v1 {
    include!("croupier.v1.rs");
}

pub use simulator::Simulator;
use stream::Stream;
pub use turn::{NOBODY, new_turn};
use v1::{Answer, Hello};
pub use v1::{Counter, Event, GameEnd, Move, Pile, Range, Turn, Welcome};
pub use v1::{ExpandRequest, Expansion, Outcome, PlayOutOptions, Position};

/// How long a ready answer may wait for others to share its message.
const SEND_EVERY: Duration = Duration::from_millis(25);
/// An answer of more bytes than this is sent at once, to keep messages small.
const LONG_ANSWER: usize = 300;

/// Plays one seat for one match. Any function from a turn to an index is one.
pub trait Bot {
    /// Returns the index of one of `turn.moves`.
    fn choose(&mut self, turn: &Turn) -> usize;
    /// This is asked when the chosen move has a range. The amount must be within it.
    fn amount(&mut self, _turn: &Turn, _chosen: &Move, range: Range) -> i32 {
        range.least
    }
    /// Hears how a game ended. This runs on the clock.
    fn game_over(&mut self, _end: &GameEnd) {}
}

impl<F: FnMut(&Turn) -> usize> Bot for F {
    fn choose(&mut self, turn: &Turn) -> usize {
        self(turn)
    }
}

struct Shared<'a, C, A>(&'a RefCell<(C, A)>);

impl<C, A> Bot for Shared<'_, C, A>
where
    C: FnMut(&Turn) -> usize,
    A: FnMut(&Turn, &Move, Range) -> i32,
{
    fn choose(&mut self, turn: &Turn) -> usize {
        self.0.borrow_mut().0(turn)
    }

    fn amount(&mut self, turn: &Turn, chosen: &Move, range: Range) -> i32 {
        self.0.borrow_mut().1(turn, chosen, range)
    }
}

/// Plays with one function from a turn to a move's index, until the referee goes away.
pub fn run(choose: impl FnMut(&Turn) -> usize) {
    run_with_amounts(choose, |_, _, range| range.least);
}

/// Is `run`, with a function that is asked when the chosen move has a range.
pub fn run_with_amounts(
    choose: impl FnMut(&Turn) -> usize,
    amount: impl FnMut(&Turn, &Move, Range) -> i32,
) {
    let functions = RefCell::new((choose, amount));
    run_bots(|_| Shared(&functions));
}

/// Plays with a new bot for each table, until the referee goes away.
pub fn run_bots<B: Bot>(new_bot: impl FnMut(&Welcome) -> B) {
    Options::default().run_bots(new_bot);
}

/// Changes how a bot is asked.
#[derive(Clone, Copy, Default)]
pub struct Options {
    /// Asks for each turn's `text`, which says in words all that the seat knows.
    pub text: bool,
    /// Promises that the bot keeps nothing between turns, which makes long matches faster.
    pub stateless: bool,
}

impl Options {
    /// Plays with a new bot for each table, until the referee goes away.
    pub fn run_bots<B: Bot>(self, mut new_bot: impl FnMut(&Welcome) -> B) {
        let (mut stream, mut tables) = (self.join(1), HashMap::new());
        while let Some(batch) = stream.next_batch() {
            let mut due = Instant::now() + SEND_EVERY;
            let mark = || eprint!("{}", batch.mark); // It tags what the bot prints.
            for end in &batch.ends {
                mark();
                let bot = tables.entry(end.table.clone());
                bot.or_insert_with(|| new_bot(stream.welcome))
                    .game_over(end);
                if end.last {
                    tables.remove(&end.table);
                }
            }
            let mut ready = Vec::new();
            for (index, turn) in batch.turns.iter().enumerate() {
                mark();
                let bot = tables.entry(turn.table.clone());
                let chosen = answer(bot.or_insert_with(|| new_bot(stream.welcome)), turn);
                let is_due = chosen.encoded_len() > LONG_ANSWER || Instant::now() >= due;
                ready.push(chosen);
                if is_due || index + 1 == batch.turns.len() {
                    stream.outbox.send(std::mem::take(&mut ready));
                    due = Instant::now() + SEND_EVERY;
                }
            }
            mark();
        }
    }

    /// Is `run_bots`, but works on this many turns at once, each on a thread of its own.
    pub fn run_concurrently<B: Bot + Send + 'static>(
        self,
        concurrency: i32,
        mut new_bot: impl FnMut(&Welcome) -> B,
    ) {
        let (mut stream, mut tables) = (self.join(concurrency), HashMap::new());
        let welcome = stream.welcome;
        let mut new_table = || Arc::new(Mutex::new(new_bot(welcome)));
        while let Some(batch) = stream.next_batch() {
            for end in &batch.ends {
                let bot = tables
                    .entry(end.table.clone())
                    .or_insert_with(&mut new_table);
                bot.lock().unwrap().game_over(end);
                if end.last {
                    tables.remove(&end.table);
                }
            }
            for turn in batch.turns {
                let bot = tables
                    .entry(turn.table.clone())
                    .or_insert_with(&mut new_table);
                let (bot, outbox) = (bot.clone(), stream.outbox.clone());
                std::thread::spawn(move || {
                    let think = AssertUnwindSafe(|| answer(&mut *bot.lock().unwrap(), &turn));
                    match catch_unwind(think) {
                        Ok(chosen) => outbox.send(vec![chosen]),
                        Err(_) => std::process::exit(101), // As a panic of the main thread does.
                    }
                });
            }
        }
    }

    fn join(self, concurrency: i32) -> Stream {
        Stream::join(Hello {
            client: "rust".into(),
            concurrency,
            wants_text: self.text,
            wants_history: simulator::is_started(),
            stateless: self.stateless,
            ..Hello::default()
        })
    }
}

fn answer(bot: &mut impl Bot, turn: &Turn) -> Answer {
    let index = bot.choose(turn);
    let chosen = turn.moves.get(index);
    Answer {
        turn: turn.id,
        r#move: index.try_into().ok(),
        amount: chosen.and_then(|chosen| Some(bot.amount(turn, chosen, chosen.range?))),
        ..turn.take_draft()
    }
}

/// Returns the parameter of this name, or the fallback if the bot was given none.
pub fn param<T: std::str::FromStr>(name: &str, fallback: T) -> T {
    let Ok(text) = std::env::var(format!("CROUPIER_PARAM_{}", name.to_uppercase())) else {
        return fallback;
    };
    let wrong = |_| panic!("the parameter {name} is {text:?}, which is of another type");
    text.parse().unwrap_or_else(wrong)
}
