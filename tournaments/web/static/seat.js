// A person's seat: pick cards, send the move, and watch the others reply.

const { element, draw, listOthers } = window.Table;
const byId = (id) => document.getElementById(id);
const hand = () => [...document.querySelectorAll("button.card")];
const isPicked = (card) => card.getAttribute("aria-pressed") === "true";
const picked = () =>
  hand()
    .filter(isPicked)
    .map((card) => card.dataset.card);
const sleep = (time) => new Promise((wake) => setTimeout(wake, time));
const PAUSE = matchMedia("(prefers-reduced-motion: reduce)").matches ? 0 : 550;
let game = JSON.parse(byId("data").textContent);
let busy = false;
let suggestion = -1;
let lastSent = -Infinity;

/** What the picked cards could be played as. Each is a move's text, or several. */
function playsPicked() {
  const cards = picked();
  const fitting = (some) => {
    const wanted = [...some].sort().join(" ");
    return wanted ? game.moves.filter((move) => [...move.cards].sort().join(" ") === wanted) : [];
  };
  if (game.atOnce === 1) return fitting(cards);
  const texts = cards.map((card) => fitting([card])[0]?.text);
  return cards.length === game.atOnce && texts.every(Boolean) ? [{ text: texts }] : [];
}

function control({ text, range }) {
  const label = text[0].toUpperCase() + text.slice(1);
  const button = element("button", "", label);
  if (!range || range[0] === range[1]) {
    const whole = range ? `${text} ${range[0]}` : text;
    if (range) button.append(` to ${range[0].toLocaleString("en")}`);
    return Object.assign(button, { onclick: (event) => send({ move: whole }, event) });
  }
  const [min, max] = range;
  const amount = Object.assign(element("input", ""), { type: "number", required: true });
  Object.assign(amount, { min, max, value: min });
  amount.setAttribute("aria-label", `${label}: from ${min} to ${max}`);
  const form = element("form", "amount", button, amount);
  button.onclick = (event) => !isSecondClick(event);
  form.onsubmit = (event) => {
    event.preventDefault();
    send({ move: `${text} ${amount.valueAsNumber}` });
  };
  return form;
}

/** Many moves, such as bids, become one list, so that the buttons keep their places. */
function menu(moves) {
  const list = element("select", "", ...moves.map(({ text }) => element("option", "", text)));
  list.setAttribute("aria-label", "Your move");
  const button = element("button", "primary", "Choose");
  button.onclick = (event) => send({ move: moves[list.selectedIndex].text }, event);
  return element("span", "amount", list, button);
}

async function explain() {
  const cards = picked().join(" ");
  const reply = await fetch(`${location.pathname}/why?cards=${encodeURIComponent(cards)}`);
  const { why } = await reply.json();
  if (why && !busy && cards === picked().join(" ")) byId("prompt").textContent = why;
}

/** Where the picked cards could make several moves, each gets a button. */
function pick(wanted) {
  for (const card of hand()) card.setAttribute("aria-pressed", wanted(card));
  const fitting = playsPicked();
  const plain = fitting.length === 1 && !fitting[0].range;
  const listed = [...(plain ? [] : fitting), ...game.moves.filter((move) => !move.cards.length)];
  const many = listed.length > 4 && !listed.some((move) => move.range);
  byId("others").replaceChildren(...(many ? [menu(listed)] : listed.map(control)));
  byId("play").disabled = !plain;
  byId("prompt").textContent = game.prompt || ending();
  if (picked().length && !fitting.length) explain().catch(() => {});
}

function suggest() {
  const plays = game.moves.filter((move) => move.cards.length);
  suggestion = (suggestion + 1) % plays.length;
  const chosen = [...plays, ...plays].slice(suggestion, suggestion + game.atOnce);
  const left = chosen.flatMap((move) => move.cards); // A deck may hold a card twice.
  pick(
    ({ dataset }) => left.includes(dataset.card) && !!left.splice(left.indexOf(dataset.card), 1),
  );
}

function ending() {
  if (!game.places) return "";
  const score = game.scores ? `, with a score of ${game.scores[0].toLocaleString("en")}` : "";
  return `You finish in place ${game.places[0]}${score}.${game.hasNext ? "" : " The match is over."}`;
}

function showScore() {
  const row = (tag, ...cells) => element("tr", "", ...cells.map((cell) => element(tag, "", cell)));
  const rows = game.bots.map((bot, seat) => {
    const own = game.results.map((result) => result[seat]);
    const total = own.reduce((sum, each) => sum + each, 0).toLocaleString("en");
    const shown = game.byScores ? [own.at(-1)?.toLocaleString("en") ?? "", total] : [own.join(" ")];
    return row("td", bot, ...shown);
  });
  const head = row("th", "Seat", ...(game.byScores ? ["Last game", "Total"] : ["Places"]));
  byId("score").replaceChildren(head, ...rows);
  byId("standing").textContent = `Game ${game.number} of ${game.games}`;
  byId("log").replaceChildren(...game.log.map((line) => element("li", "", line)));
  byId("log").scrollTop = byId("log").scrollHeight;
}

function offerMoves() {
  const withCards = game.moves.some((move) => move.cards.length);
  const forced = game.moves.length === 1 && !game.moves[0].range;
  const holdsNone = !hand().length && forced;
  const usesCards = withCards || (forced && !holdsNone);
  byId("hint").disabled = !withCards;
  byId("play").hidden = byId("hint").hidden = !usesCards;
  byId("auto").hidden = byId("skip").hidden = !holdsNone;
  byId("next").hidden = !game.hasNext;
  byId("again").hidden = !game.places || game.hasNext;
  for (const card of hand()) {
    card.onclick = () => busy || pick((each) => isPicked(each) !== (each === card));
  }
  suggestion = -1;
  busy = false;
  document.querySelector(".actions").removeAttribute("aria-busy");
  pick(() => false);
  const end = byId(game.hasNext ? "next" : "again");
  const first = withCards ? hand()[0] : byId("others").querySelector("button, select");
  if (!isPicked(byId("auto"))) (game.places ? end : first)?.focus({ preventScroll: true });
  else if (holdsNone) setTimeout(playOn, 300);
}

function playOn() {
  if (isPicked(byId("auto")) && game.moves.length === 1) send({ move: game.moves[0].text });
}

async function watch() {
  busy = true;
  const said = [];
  for (const scene of game.scenes) {
    const final = scene === game.scenes.at(-1);
    said.push(...scene.said);
    const picker = final && game.moves.length && !game.places ? 0 : undefined;
    draw(byId("table"), scene, { ...game, picker, seated: true });
    listOthers(byId("piles"), scene, game);
    byId("said").textContent = said.slice(-2).join(" · ");
    // A finished trick is left for longer, so that it can be read.
    const hold = Math.min(PAUSE, 8000 / game.scenes.length) * (scene.taker >= 0 ? 2 : 1);
    if (!final) await sleep(hold);
  }
  showScore();
  offerMoves();
}

/** A quick reply can put a new button under the second half of a double click. */
function isSecondClick(event) {
  return event?.detail > 1 && event.timeStamp - lastSent < 600;
}

async function send(wanted, event) {
  if (busy || isSecondClick(event)) return;
  busy = true;
  lastSent = performance.now();
  document.querySelector(".actions").setAttribute("aria-busy", "true");
  byId("prompt").textContent = "";
  const request = {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ ...wanted, step: game.step }),
  };
  const reply = await fetch(location.pathname, { ...request, signal: AbortSignal.timeout(90000) })
    .then((response) => response.json())
    .catch(() => ({ error: "The site cannot be reached. Your match is kept." }));
  if (reply.scenes) game = reply;
  await (reply.scenes ? watch() : offerMoves());
  if (reply.error) byId("prompt").prepend(`${reply.error} `);
}

/** Another tab may have moved, or a reply may have been lost. */
async function catchUp() {
  if (busy || document.hidden) return;
  const before = game;
  const reply = await (await fetch(`${location.pathname}/position`)).json();
  if (busy || before !== game || !reply.scenes || reply.step === game.step) return;
  game = reply;
  await watch();
}

byId("play").onclick = (event) => send({ move: playsPicked()[0].text }, event);
byId("next").onclick = (event) => send({ next: true }, event);
byId("skip").onclick = (event) => send({ skip: true }, event);
byId("hint").onclick = () => busy || suggest();
byId("auto").onclick = () => {
  byId("auto").setAttribute("aria-pressed", !isPicked(byId("auto")));
  playOn();
};
document.onkeydown = (event) => {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  const onCards = event.target.matches("button.card, #hint, body") && hand().length;
  if (step && onCards)
    hand()
      .at((hand().indexOf(event.target) + step) % hand().length)
      .focus();
  else if (event.key === "Enter" && onCards && !byId("play").disabled) byId("play").click();
  else return;
  event.preventDefault();
};
setInterval(() => catchUp().catch(() => {}), 3000);
watch();
