use croupier::{Bot, GameEnd, Move, Range, Turn, param};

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
    croupier::run_bots(|_| Counter(0));
}
