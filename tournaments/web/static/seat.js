// A person's seat: pick cards, send the move, and watch the others reply.

const byId = (id) => document.getElementById(id);
const hand = () => [...document.querySelectorAll("button.card")];
const isPicked = (card) => card.getAttribute("aria-pressed") === "true";
const PAUSE = matchMedia("(prefers-reduced-motion: reduce)").matches ? 0 : 550;
let game = JSON.parse(byId("data").textContent);
let suggestion = -1;

function pickedMove() {
  const picked = hand()
    .filter(isPicked)
    .map((card) => card.dataset.card);
  const fits = ({ cards }) =>
    cards.length === picked.length && cards.every((c) => picked.includes(c));
  return picked.length ? game.moves.find(fits) : undefined;
}

function pick(wanted) {
  for (const card of hand()) card.setAttribute("aria-pressed", wanted(card));
  byId("play").disabled = !pickedMove();
}

function suggest() {
  const plays = game.moves.filter((move) => move.cards.length);
  suggestion = (suggestion + 1) % plays.length;
  pick((card) => plays[suggestion].cards.includes(card.dataset.card));
}

function offerMoves() {
  const withoutCards = game.moves.filter((move) => !move.cards.length);
  const buttons = withoutCards.map(({ text }) => {
    const label = text[0].toUpperCase() + text.slice(1);
    return Object.assign(document.createElement("button"), {
      textContent: label,
      onclick: () => send(text),
    });
  });
  byId("others").replaceChildren(...buttons);
  byId("hint").disabled = withoutCards.length === game.moves.length;
  byId("play").hidden = byId("hint").hidden = !hand().length;
  for (const card of hand())
    card.onclick = () => pick((each) => isPicked(each) !== (each === card));
  pick(() => false);
  suggestion = -1;
  const first = game.places ? byId("again") : byId("hint").disabled ? buttons[0] : hand()[0];
  byId("again").hidden = !game.places;
  first?.focus({ preventScroll: true });
}

async function watch() {
  const said = [];
  for (const scene of game.scenes) {
    const final = scene === game.scenes.at(-1);
    said.push(...scene.said);
    const lines = said.slice(-game.bots.length);
    if (final) lines.push(game.places ? `You finish in place ${game.places[0]}.` : "Your turn.");
    const picker = final && !game.places ? 0 : undefined;
    window.drawTable({ ...scene, said: lines }, { ...game, picker });
    if (!final)
      await new Promise((wake) => setTimeout(wake, Math.min(PAUSE, 8000 / game.scenes.length)));
  }
  offerMoves();
}

async function send(move) {
  for (const button of document.querySelectorAll(".controls button")) button.disabled = true;
  const request = {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ move, step: game.step }),
  };
  const reply = await fetch(location.pathname, request)
    .then((response) => response.json())
    .catch(() => ({ error: "The site cannot be reached. Try again." }));
  if (reply.error) {
    byId("said").textContent = reply.error;
    offerMoves();
  } else {
    game = reply;
    watch();
  }
}

byId("play").onclick = () => send(pickedMove().text);
byId("hint").onclick = suggest;
byId("table").onkeydown = (event) => {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (step)
    hand()
      .at((hand().indexOf(event.target) + step) % hand().length)
      .focus();
  else if (event.key === "Enter") byId("play").click();
  else return;
  event.preventDefault();
};
watch();
