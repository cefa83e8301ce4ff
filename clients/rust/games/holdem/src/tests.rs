use super::*;

#[test]
fn it_raises_with_a_pair() {
    let turn = croupier::new_turn("9s 9h", "", &["check", "raise 200..1000"]);
    let chosen = choose(&turn);
    assert_eq!(turn.moves[chosen].text, "raise");
}
