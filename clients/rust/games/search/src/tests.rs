use super::*;

#[test]
fn it_plays_its_only_move_without_searching() {
    let turn = croupier::new_turn("3s 4d", "2h", &["pass"]);
    let chosen = Searcher::default().choose(&turn);
    assert_eq!(turn.moves[chosen].text, "pass");
}
