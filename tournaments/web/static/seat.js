// A person's seat: pick cards, send the move, and watch the others reply.

const byId = (id) => document.getElementById(id);
const hand = () => [...document.querySelectorAll("button.card")];
const isPicked = (card) => card.getAttribute("aria-pressed") === "true";
const PAUSE = matchMedia("(prefers-reduced-motion: reduce)").matches ? 0 : 550;
let game = JSON.parse(byId("data").textContent);
let suggestion = -1;

function pickedMoves() {
  const sorted = (cards) => [...cards].sort().join(" ");
  const picked = sorted(hand().filter(isPicked).map((card) => card.dataset.card));
  return picked ? game.moves.filter(({ cards }) => sorted(cards) === picked) : [];
}

function control({ text, range }) {
  const label = text[0].toUpperCase() + text.slice(1);
  const button = Object.assign(document.createElement("button"), { textContent: label });
  if (!range) return Object.assign(button, { onclick: () => send(text) });
  const [min, max] = range;
  const form = Object.assign(document.createElement("form"), { className: "amount" });
  const amount = document.createElement("input");
  Object.assign(amount, { type: "number", min, max, value: min, required: true });
  amount.setAttribute("aria-label", `${label}: from ${min} to ${max}`);
  form.append(button, amount);
  form.onsubmit = (event) => {
    event.preventDefault();
    send(`${text} ${amount.valueAsNumber}`);
  };
  return form;
}

/** Where the picked cards could make several moves, each gets a button. */
function pick(wanted) {
  for (const card of hand()) card.setAttribute("aria-pressed", wanted(card));
  const fitting = pickedMoves();
  const plain = fitting.length === 1 && !fitting[0].range;
  byId("play").disabled = !plain;
  const listed = game.moves.filter((move) => !move.cards.length);
  byId("others").replaceChildren(...[...(plain ? [] : fitting), ...listed].map(control));
}

function suggest() {
  const plays = game.moves.filter((move) => move.cards.length);
  suggestion = (suggestion + 1) % plays.length;
  const left = [...plays[suggestion].cards]; // A deck may hold a card twice.
  pick(({ dataset }) => left.includes(dataset.card) && !!left.splice(left.indexOf(dataset.card), 1));
}

function offerMoves() {
  byId("hint").disabled = game.moves.every((move) => !move.cards.length);
  byId("play").hidden = byId("hint").hidden = !hand().length;
  for (const card of hand())
    card.onclick = () => pick((each) => isPicked(each) !== (each === card));
  pick(() => false);
  suggestion = -1;
  const first = game.places ? byId("again") : byId("hint").disabled ? byId("others").querySelector("button") : hand()[0];
  byId("again").hidden = !game.places;
  first?.focus({ preventScroll: true });
}

function ending() {
  const score = game.scores ? `, with a score of ${game.scores[0].toLocaleString("en")}` : "";
  return `You finish in place ${game.places[0]}${score}.`;
}

async function watch() {
  const said = [];
  for (const scene of game.scenes) {
    const final = scene === game.scenes.at(-1);
    said.push(...scene.said);
    const lines = said.slice(-game.bots.length);
    if (final) lines.push(game.places ? ending() : "Your turn.");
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

byId("play").onclick = () => send(pickedMoves()[0].text);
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
