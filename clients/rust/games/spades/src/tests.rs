use super::*;

#[test]
fn it_wins_as_cheaply_as_it_can() {
    let turn = croupier::new_turn("4d Jd Ad", "9d", &["4d", "Jd", "Ad"]);
    let chosen = choose(&turn);
    assert_eq!(turn.moves[chosen].text, "Jd");
}
