use super::*;

#[test]
fn it_beats_the_pile_cheaply() {
    let turn = croupier::new_turn("3s 4d 9c 2h", "4h", &["pass", "9c", "2h"]);
    let chosen = choose(&turn);
    assert_eq!(turn.moves[chosen].text, "9c");
}
