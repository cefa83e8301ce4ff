//! Helpers for reading a turn, and for building one in a test.

use std::collections::BTreeMap;
use std::sync::Mutex;

use crate::cards::usual_deck;
use crate::stream::WELCOME;
use crate::v1::Answer;
use crate::{Move, Pile, Range, Turn};

/// The owner of a pile or a counter that belongs to no seat.
pub const NOBODY: i32 = -1;

/// The notes and mixes of the turns that have not been answered yet, by their ids.
static DRAFTS: Mutex<BTreeMap<u32, Answer>> = Mutex::new(BTreeMap::new());

impl Turn {
    /// Returns the bot's own cards.
    pub fn hand(&self) -> &[String] {
        self.cards("hand", self.seat)
    }

    /// Returns the cards on the table, such as the play to beat.
    pub fn pile(&self) -> &[String] {
        let found = self.piles.iter().find(|pile| pile.name == "pile");
        found.map_or(&[], |pile| &pile.cards)
    }

    /// Returns the cards that the bot can see in one pile.
    pub fn cards(&self, name: &str, owner: i32) -> &[String] {
        let mut piles = self.piles.iter();
        let found = piles.find(|pile| pile.name == name && pile.owner == owner);
        found.map_or(&[], |pile| &pile.cards)
    }

    /// Returns a counter's value, or 0 if there is none.
    pub fn counter(&self, name: &str, owner: i32) -> i32 {
        let mut counters = self.counters.iter();
        let found = counters.find(|counter| counter.name == name && counter.owner == owner);
        found.map_or(0, |counter| counter.value)
    }

    /// Returns how many cards each seat has.
    pub fn hand_sizes(&self) -> Vec<i32> {
        let mut sizes = vec![0; self.seats as usize];
        for pile in &self.piles {
            if (pile.name == "hand" || pile.name == "stack") && pile.owner != NOBODY {
                sizes[pile.owner as usize] += pile.size;
            }
        }
        sizes
    }

    /// Returns the cards that the bot cannot see in any pile.
    pub fn unseen(&self) -> Vec<String> {
        let deck = WELCOME.get().and_then(|welcome| welcome.deck.as_ref());
        let mut left = deck.map_or_else(usual_deck, |deck| deck.cards.clone());
        for card in self.piles.iter().flat_map(|pile| &pile.cards) {
            if let Some(index) = left.iter().position(|each| each == card) {
                left.remove(index);
            }
        }
        left
    }

    /// Returns the other seats on the bot's side.
    pub fn partners(&self) -> Vec<i32> {
        let side = |seat: i32| self.sides[seat as usize];
        let is_partner = |&seat: &i32| seat != self.seat && side(seat) == side(self.seat);
        (0..self.sides.len() as i32).filter(is_partner).collect()
    }

    /// Returns the index of the legal move with this text.
    pub fn find(&self, text: &str) -> Option<usize> {
        self.moves.iter().position(|each| each.text == text)
    }

    /// Keeps some text with the move that is chosen for this turn, such as the reasons for it.
    pub fn note(&self, text: impl Into<String>) {
        DRAFTS.lock().unwrap().entry(self.id).or_default().note = text.into();
    }

    /// Has the referee draw the move, from a probability for each text, such as `"raise 200"`.
    /// Return its result from `choose`.
    pub fn mix<T: Into<String>>(&self, probabilities: impl IntoIterator<Item = (T, f64)>) -> usize {
        let pairs = probabilities.into_iter().map(|(text, p)| (text.into(), p));
        let mix = pairs.collect();
        DRAFTS.lock().unwrap().entry(self.id).or_default().mix = mix;
        usize::MAX
    }

    pub(crate) fn take_draft(&self) -> Answer {
        DRAFTS.lock().unwrap().remove(&self.id).unwrap_or_default()
    }
}

/// Builds a turn for a unit test, for seat 0 of two. Spaces separate the cards.
/// Write a move that has a range as `"raise 200..1000"`.
pub fn new_turn(hand: &str, pile: &str, moves: &[&str]) -> Turn {
    let new_pile = |name: &str, owner, cards: &str, is_seen: bool| Pile {
        name: name.into(),
        owner,
        size: words(cards).len() as i32,
        cards: if is_seen { words(cards) } else { vec![] },
    };
    Turn {
        seats: 2,
        number: 1,
        piles: vec![
            new_pile("hand", 0, hand, true),
            new_pile("hand", 1, hand, false),
            new_pile("pile", NOBODY, pile, true),
        ],
        moves: moves.iter().map(|text| new_move(words(text))).collect(),
        ..Turn::default()
    }
}

fn words(text: &str) -> Vec<String> {
    text.split_whitespace().map(String::from).collect()
}

fn new_move(mut words: Vec<String>) -> Move {
    let range = words.last().and_then(|last| {
        let (least, most) = last.split_once("..")?;
        let (least, most) = (least.parse().ok()?, most.parse().ok()?);
        Some(Range { least, most })
    });
    words.truncate(words.len() - usize::from(range.is_some()));
    let (deck, text) = (usual_deck(), words.join(" "));
    let kind = if deck.contains(&words[0]) {
        "play"
    } else {
        &words[0]
    }
    .into();
    words.retain(|word| deck.contains(word));
    Move {
        text,
        cards: words,
        kind,
        range,
    }
}
