use super::*;

#[test]
fn it_plays_its_only_move() {
    let turn = croupier::new_turn("", "", &["flip"]);
    let chosen = choose(&turn);
    assert_eq!(turn.moves[chosen].text, "flip");
}
