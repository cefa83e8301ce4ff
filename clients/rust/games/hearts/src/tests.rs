use super::*;

#[test]
fn it_drops_the_queen_under_the_king() {
    let turn = croupier::new_turn("3s Qs As", "Ks", &["3s", "Qs", "As"]);
    let chosen = choose(&turn);
    assert_eq!(turn.moves[chosen].text, "Qs");
}
