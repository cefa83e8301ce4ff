use croupier::cards::{ACE_HIGH, THIRTEEN, rank, strength, suit};
use croupier::{Bot, GameEnd, Move, NOBODY, Options, PlayOutOptions, Range, Simulator, Turn};
use croupier::{new_turn, param};
use std::sync::LazyLock;

static SIMULATOR: LazyLock<Simulator> = LazyLock::new(Simulator::start);

fn helpers(turn: &Turn) -> String {
    let card = &turn.hand()[0];
    let cards = (turn.hand(), turn.pile(), turn.cards("taken", 1));
    let counters = (turn.counter("bid", 1), turn.counter("pot", NOBODY));
    let found = turn.find("2h").map_or(-1, |index| index as i32);
    let table = (turn.hand_sizes(), turn.unseen(), turn.partners(), found);
    let first = (
        rank(card),
        suit(card),
        strength(card, THIRTEEN),
        strength(card, ACE_HIGH),
    );
    let moves = turn
        .moves
        .iter()
        .map(|m| (&m.text, &m.kind, &m.cards, m.range.map_or(0, |r| r.most)));
    format!(
        "{:?}",
        (cards, counters, table, first, moves.collect::<Vec<_>>())
    )
}

fn simulated(turn: &Turn) -> String {
    let sample = SIMULATOR.sample(turn, 7);
    let after = SIMULATOR.apply(&sample, &[&sample.turn.as_ref().unwrap().moves[0].text]);
    let options = PlayOutOptions {
        samples: 3,
        ..Default::default()
    };
    let last = &SIMULATOR.play_out(turn, options)[1];
    format!(
        "{:?}",
        (
            &sample.hands[1].cards,
            after.turn.unwrap().seat,
            &last.text,
            last.play_outs
        )
    )
}

struct Counter(usize);

impl Bot for Counter {
    fn choose(&mut self, turn: &Turn) -> usize {
        if turn.seed == 2 {
            println!("thinking");
            let (depth, greed) = (param("depth", 1), param("greed", 0.5));
            let (bold, style) = (param("bold", false), param("style", "plain".to_string()));
            println!("{depth} {greed} {bold} {style}");
        }
        if turn.seed == 1 {
            std::thread::sleep(std::time::Duration::from_millis(300));
        }
        match turn.seed {
            3 => turn.note(helpers(turn)),
            4 => turn.note(helpers(&new_turn(
                "Ts 2h",
                "9d",
                &["pass", "give Ts", "2h", "raise 2..9"],
            ))),
            5 => turn.note(simulated(turn)),
            6 => return turn.mix([("pass", 0.25), ("raise 7", 0.75)]),
            _ => {}
        }
        self.0 += 1 + turn.events.len() + turn.hand().len() + turn.pile().len();
        self.0 % turn.moves.len()
    }

    fn amount(&mut self, _: &Turn, _: &Move, range: Range) -> i32 {
        range.most - 1
    }

    fn game_over(&mut self, end: &GameEnd) {
        self.0 += end.places[0] as usize;
    }
}

fn main() {
    if param("search", false) {
        LazyLock::force(&SIMULATOR);
    }
    match param("concurrency", 1) {
        1 => croupier::run_bots(|_| Counter(0)),
        many => Options::default().run_concurrently(many, |_| Counter(0)),
    }
}
