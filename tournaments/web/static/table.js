// Draws any game from its piles and counters. Text only ever goes in through textContent.

const SUITS = { s: ["♠", "spades"], c: ["♣", "clubs"], d: ["♦", "diamonds"], h: ["♥", "hearts"] };
const MOST_BACKS = 13;

function element(tag, className, text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

/** Its index, its pip and its spoken name. A game's own card shows its two characters. */
function nameCard(card) {
  if (card === "Xr" || card === "Xb") return ["J", "★", "joker"];
  if (!/^[2-9TJQKA][scdh]$/.test(card)) return [card[0], card[1], card];
  const rank = card[0] === "T" ? "10" : card[0];
  const [symbol, suit] = SUITS[card[1]];
  return [rank, `${symbol}\ufe0e`, `${rank} of ${suit}`]; // As text, and not as an emoji.
}

function drawCard(card, pickable) {
  const slot = element("span", card ? "slot" : "slot down");
  const face = slot.appendChild(element(pickable ? "button" : "span", "card"));
  if (card) {
    const [rank, pip, name] = nameCard(card);
    face.classList.toggle("red", "dh".includes(card[1]) || card === "Xr");
    face.dataset.card = card;
    if (!pickable) face.setAttribute("role", "img");
    face.setAttribute("aria-label", name);
    face.append(element("span", "index", `${rank}\n${pip}`), element("span", "pip", pip));
  }
  return slot;
}

function drawPile([name, , size, cards], pickable) {
  const main = ["hand", "stack", "pile"].includes(name);
  const pile = element("div", main ? "pile" : "pile minor");
  const fan = pile.appendChild(element("div", "fan"));
  const backs = Math.min(size - cards.length, main ? MOST_BACKS : 3);
  for (let back = 0; back < backs; back++) fan.append(drawCard(null));
  fan.append(...(main ? cards : cards.slice(-3)).map((card) => drawCard(card, pickable)));
  if (!main) {
    pile.title = cards.join(" ");
    pile.append(element("div", "note", `${name} ${size}`));
  }
  return pile;
}

function labelsOf(scene, seat) {
  return scene.labels.filter(([owner]) => owner === seat).map(([, text]) => text);
}

function drawSeat(seat, scene, { bots, places, scores, picker }) {
  const box = element("div", seat === scene.turn ? "seat to-move" : "seat");
  box.append(element("div", "plate", bots[seat]));
  const piles = scene.piles.filter(([name, owner]) => owner === seat && name !== "pile");
  const notes = labelsOf(scene, seat);
  for (const pile of piles) {
    const held = ["hand", "stack"].includes(pile[0]);
    if (held) notes.unshift(pile[2] === 1 ? "1 card" : `${pile[2]} cards`);
    if (held || pile[2]) box.append(drawPile(pile, held && seat === picker));
  }
  if (scene.turn === -1 && scores) notes.unshift(`score ${scores[seat].toLocaleString("en")}`);
  if (scene.turn === -1 && places) notes.unshift(`place ${places[seat]}`);
  box.append(element("div", "note", notes.join(" · ")));
  return box;
}

/** `options` has `bots`, and may have `places`, `scores`, the `bottom` seat and the `picker` of cards. */
window.drawTable = (scene, options) => {
  const names = ["left", "top", "right", "centre", "bottom"];
  const areas = Object.fromEntries(names.map((name) => [name, element("div", name)]));
  const seats = options.bots.length;
  const atEachSide = seats > 2 ? Math.max(1, Math.round((seats - 1) / 3)) : 0;
  for (let step = 0; step < seats; step++) {
    const seat = drawSeat(((options.bottom ?? 0) + step) % seats, scene, options);
    if (step === 0) areas.bottom.append(seat);
    else if (step <= atEachSide) areas.left.prepend(seat);
    else areas[step >= seats - atEachSide ? "right" : "top"].append(seat);
  }
  for (const pile of scene.piles) {
    const shared = pile[1] === -1 && pile[2] > 0;
    if (pile[0] === "pile" || shared) areas.centre.append(drawPile(pile, false));
  }
  if (scene.text) areas.centre.append(element("pre", "words", scene.text));
  const common = labelsOf(scene, -1);
  if (common.length) areas.centre.append(element("div", "note", common.join(" · ")));
  document.getElementById("table").replaceChildren(...Object.values(areas));
  document.getElementById("said").textContent = scene.said.join(" · ");
};
