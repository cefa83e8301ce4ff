// A person's seat: pick cards, send the move, and watch the others reply.

const { element, draw, drawSheet, listOthers } = window.Table;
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
let wantsToSkip = false;
let isCutOff = false;
/** The moves that have controls now. Those are kept while they apply, with what has been typed. */
let controlled = null;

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

const commas = (number) => number.toLocaleString("en");

function control(move) {
  const { text, label, range } = move;
  if (range && range[0] < range[1]) return chooseAmount(move);
  const button = element("button", "", range ? `${label} ${commas(range[0])}` : label);
  button.dataset.move = text;
  button.onclick = (event) => send({ move: range ? `${text} ${range[0]}` : text }, event);
  return button;
}

/** A box for the amount, which a slider and the game's usual amounts also fill in. */
function chooseAmount({ text, label, range: [min, max], amounts }) {
  const span = `${commas(min)} to ${commas(max)}`;
  const [box, slider] = ["number", "range"].map((type) => {
    const input = Object.assign(element("input", ""), { type, min, max, value: min });
    input.oninput = () => fill(input.value);
    return input;
  });
  function fill(amount) {
    for (const input of [box, slider]) if (input.value !== `${amount}`) input.value = amount;
  }
  box.required = true;
  box.setAttribute("aria-label", `${label}: from ${span}`);
  slider.setAttribute("aria-label", "The amount");
  const usual = amounts.map(([words, amount]) => {
    const onclick = () => fill(amount);
    return Object.assign(element("button", "", words), { onclick, title: commas(amount) });
  });
  const scale = element("label", "scale", slider, element("small", "quiet", span));
  byId("sizes").append(...usual, scale);
  byId("sizes").hidden = false;
  const button = element("button", "", label);
  button.onclick = (event) => !isSecondClick(event);
  const form = element("form", "amount", button, box);
  form.onsubmit = (event) => {
    event.preventDefault();
    send({ move: `${text} ${box.valueAsNumber}` });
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
  const query = new URLSearchParams(picked().map((card) => ["card", card]));
  const reply = await fetch(`${location.pathname}/why?${query}`);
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
  if (JSON.stringify([game.step, listed]) !== controlled) {
    controlled = JSON.stringify([game.step, listed]);
    byId("sizes").replaceChildren();
    byId("others").replaceChildren(...(many ? [menu(listed)] : listed.map(control)));
  }
  byId("play").disabled = !plain;
  byId("prompt").textContent = game.prompt || (game.scenes.at(-1).verdict ?? "");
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

/** The hand is one stop for Tab, and the arrow keys move within it. */
function focusCard(card) {
  for (const each of hand()) each.tabIndex = each === card ? 0 : -1;
  card.focus({ preventScroll: true });
}

/** Never a button that gives something up, since the last move's Enter may be pressed twice. */
function focusFirst() {
  const only = game.moves.length === 1 && byId("others").querySelector("button");
  const end = game.isOver && byId(game.hasNext ? "next" : "again");
  if (game.moves.some((move) => move.cards.length) && hand().length) focusCard(hand()[0]);
  else (end || only || byId("prompt")).focus({ preventScroll: true });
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
  byId("again").hidden = !game.isOver || game.hasNext;
  for (const card of hand()) {
    card.tabIndex = -1;
    card.onclick = () => {
      focusCard(card);
      if (!busy) pick((each) => isPicked(each) !== (each === card));
    };
  }
  suggestion = -1;
  busy = false;
  document.querySelector(".actions").removeAttribute("aria-busy");
  pick(() => false);
  const skips = wantsToSkip && holdsNone;
  wantsToSkip = false;
  if (skips) send({ skip: true });
  else if (holdsNone && isPicked(byId("auto"))) setTimeout(playOn, 300);
  else focusFirst();
}

function playOn() {
  if (isPicked(byId("auto")) && game.moves.length === 1) send({ move: game.moves[0].text });
}

async function watch() {
  busy = true;
  const [said, notices] = [[], []];
  for (const scene of game.scenes) {
    const final = scene === game.scenes.at(-1);
    said.push(...scene.said);
    notices.push(...scene.notices);
    const picker = final && game.moves.length ? 0 : undefined;
    draw(byId("table"), scene, { ...game, picker, seated: true });
    listOthers(byId("piles"), scene, game);
    drawSheet(byId("sheet"), scene.sheet);
    byId("said").textContent = (notices.length ? notices : said).slice(-2).join(" · ");
    // A finished trick is left for longer, so that it can be read.
    const hold = Math.min(PAUSE, 8000 / game.scenes.length) * (scene.taker >= 0 ? 2 : 1);
    if (!final && !wantsToSkip) await sleep(hold);
  }
  byId("log").replaceChildren(...game.log.map((line) => element("li", "", line)));
  byId("log").scrollTop = byId("log").scrollHeight;
  const remarks = (game.remarks ?? []).map((said) => element("pre", "", said));
  byId("remarks").hidden = !remarks.length;
  byId("remarks").lastElementChild.replaceChildren(...remarks);
  offerMoves();
}

/** A quick reply can put a new button under the second half of a double click. */
function isSecondClick(event) {
  return event?.detail === 2;
}

async function send(wanted, event) {
  if (busy || isSecondClick(event)) return;
  busy = true;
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
  isCutOff = !reply.scenes;
  if (reply.scenes) game = reply;
  await (reply.scenes ? watch() : offerMoves());
  if (reply.error) byId("prompt").prepend(`${reply.error} `);
}

/** Another tab may have moved, or a reply may have been lost. */
async function catchUp() {
  if (busy || document.hidden) return;
  const before = game;
  const reply = await (await fetch(`${location.pathname}/position`)).json();
  if (busy || before !== game || !reply.scenes) return;
  if (reply.step === game.step && !isCutOff) return;
  isCutOff = false;
  game = reply;
  await watch();
}

byId("play").onclick = (event) => send({ move: playsPicked()[0].text }, event);
byId("typed").onsubmit = (event) => {
  event.preventDefault();
  if (busy) return;
  send({ move: event.target.elements[0].value });
  event.target.reset();
};
byId("next").onclick = (event) => send({ next: true }, event);
byId("skip").onclick = () => {
  if (busy) wantsToSkip = true;
  else send({ skip: true });
};
byId("hint").onclick = () => busy || suggest();
byId("auto").onclick = () => {
  byId("auto").setAttribute("aria-pressed", !isPicked(byId("auto")));
  playOn();
};
document.onkeydown = (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey || event.target.matches("input, select"))
    return;
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  const onCards = event.target.matches("button.card, #hint, #prompt, body") && hand().length;
  const isEnter = event.key === "Enter";
  if (step && onCards) focusCard(hand().at((hand().indexOf(event.target) + step) % hand().length));
  else if (event.key.toLowerCase() === "p") document.querySelector("[data-move=pass]")?.click();
  else if (isEnter && onCards && !byId("play").disabled) byId("play").click();
  // A held Enter must not go on into the next turn, and on a card it must not change the pick.
  else if (!(isEnter && (event.repeat || event.target.matches("button.card")))) return;
  event.preventDefault();
};
byId("sizes").hidden = !game.hasChips;
setInterval(() => catchUp().catch(() => {}), 3000);
watch();
