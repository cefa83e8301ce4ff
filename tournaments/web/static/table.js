// Draws any game from its piles and counters. Text only ever goes in through textContent.

window.Table = (() => {
  const SUITS = { s: ["♠", "spades"], c: ["♣", "clubs"], d: ["♦", "diamonds"], h: ["♥", "hearts"] };
  const HELD = ["hand", "stack"];
  const CLASSES = { chip: "chip", stack: "stack", button: "dealer" };
  const NOBODY = -1;
  const MOST_BACKS = 13;

  function element(tag, className, ...children) {
    const made = Object.assign(document.createElement(tag), { className });
    made.append(...children);
    return made;
  }

  /** The labels and colours of the game's own cards. */
  let faces = {};
  const faceOf = (card) => (Object.hasOwn(faces, card) ? faces[card] : null);
  const isNamed = (card) => !!faceOf(card) || card.length !== 2 || /^\d+$/.test(card);

  /** Its index, its pip and its spoken name. */
  function nameCard(card) {
    if (isNamed(card)) return [faceOf(card)?.[0] || card, "", faceOf(card)?.[0] || card];
    if (card === "Xr" || card === "Xb") return ["J", "★", "joker"];
    if (!/^[2-9TJQKA][scdh]$/.test(card)) return [card[0], card[1], card];
    const rank = card[0] === "T" ? "10" : card[0];
    const [symbol, suit] = SUITS[card[1]];
    return [rank, `${symbol}\ufe0e`, `${rank} of ${suit}`]; // As text, and not as an emoji.
  }

  const isRed = (card) => !isNamed(card) && ("dh".includes(card[1]) || card === "Xr");

  /** A colour is only a band, so that the words on the card can be read whatever it is. */
  function coloured(drawn, card) {
    drawn.classList.toggle("own", isNamed(card));
    if (faceOf(card)?.[1]) drawn.style.borderTopColor = faceOf(card)[1];
    return drawn;
  }

  function drawCard(card, pickable = false) {
    const face = element(pickable && card ? "button" : "span", "card");
    if (card) {
      const [rank, pip, name] = nameCard(card);
      face.classList.toggle("red", isRed(card));
      face.dataset.card = card;
      if (!pickable) face.setAttribute("role", "img");
      face.setAttribute("aria-label", name);
      if (isNamed(card)) coloured(face, card).append(element("span", "words-on", rank));
      else face.append(element("span", "index", `${rank}\n${pip}`), element("span", "pip", pip));
    }
    return element("span", card ? "slot" : "slot down", face);
  }

  function drawFan(cards, size = cards.length, pickable = false) {
    const backs = Array.from({ length: Math.min(size - cards.length, MOST_BACKS) }, () => null);
    const fan = element("div", "fan", ...[...backs, ...cards].map((c) => drawCard(c, pickable)));
    fan.classList.toggle("few", size <= 5);
    return fan;
  }

  /** Cards as small text, which can be read however many there are. */
  function spell(cards) {
    const spelled = (card) => nameCard(card).slice(0, 2).join("");
    const tile = (card) => element("span", isRed(card) ? "tile red" : "tile", spelled(card));
    return cards.flatMap((card) => [coloured(tile(card), card), " "]);
  }

  /** A counter is drawn as its game asks: see `Look` in referee/teaching.py. */
  function drawLabels(scene, owner, ...styles) {
    const own = scene.labels.filter((label) => label[0] === owner && styles.includes(label[2]));
    return own.map(([, words, style]) => {
      const label = element("span", CLASSES[style] ?? "badge", style === "button" ? "D" : words);
      return Object.assign(label, { title: CLASSES[style] ?? "" });
    });
  }

  function drawPlate(seat, scene, { bots, sides }) {
    const plate = element("div", "plate", bots[seat]);
    plate.title = bots[seat];
    if (new Set(sides).size > 1) plate.prepend(element("i", `side-${sides[seat] % 2}`));
    return element("div", "named", plate, ...drawLabels(scene, seat, "button"));
  }

  /** What the seat stands to win or has won, and whatever else the game counts for it. */
  function drawNotes(seat, scene, { sides, seated }) {
    const notes = element("div", "note", ...drawLabels(scene, seat, "stack"));
    const add = (kind, words) => notes.append(element("span", kind, words));
    if (scene.results) add("badge result", scene.results[seat]);
    if (seated && seat && sides[seat] === 0) add("badge", "partner");
    if (scene.forfeited.includes(seat)) add("badge fault", "forfeited");
    notes.append(...drawLabels(scene, seat, "", "out"));
    if (scene.sheet.totals) add("badge total", `total ${scene.sheet.totals[seat]}`);
    return notes;
  }

  function drawSeat(seat, scene, options) {
    const notes = drawNotes(seat, scene, options);
    const box = element("div", "seat", drawPlate(seat, scene, options), notes);
    const isOut = scene.labels.some(([owner, , style]) => owner === seat && style === "out");
    box.classList.toggle("to-move", seat === scene.turn);
    box.classList.toggle("out", isOut);
    box.classList.toggle("wins", !!scene.winners?.includes(seat));
    const front = element("div", "note", ...drawLabels(scene, seat, "chip"));
    for (const [name, owner, size, cards] of scene.piles) {
      if (owner !== seat || name === "pile") continue;
      const telling = size <= 3 ? cards : cards.filter((card) => options.telling.includes(card));
      if (HELD.includes(name)) {
        box.append(drawFan(cards, size, seat === options.picker));
        if (size > 2 && size > cards.length) notes.append(element("span", "", `${size} cards`));
      } else if (telling.length) front.append(`${name} `, ...spell(telling));
    }
    for (const [owner, kind, cards] of scene.revealed) {
      if (owner === seat) front.append(`${kind} `, ...spell(cards));
    }
    for (const card of box.querySelectorAll("[data-card]")) {
      if (scene.received.some(([to, given]) => to === seat && given === card.dataset.card)) {
        card.classList.add("received");
        card.setAttribute("aria-label", `${card.getAttribute("aria-label")}, received`);
      }
    }
    box.append(front);
    return box;
  }

  function drawCentre(scene, { bots }, placeOf) {
    const centre = element("div", "centre");
    const [, owner, size, cards] = scene.piles.find(([name]) => name === "pile") ?? [];
    if (scene.trick) {
      const trick = centre.appendChild(element("div", "trick"));
      for (const [seat, card] of scene.trick) {
        const slot = trick.appendChild(drawCard(card));
        slot.classList.add(`from-${placeOf(seat)}`);
        slot.classList.toggle("takes", seat === scene.taker);
      }
    } else if (size) {
      centre.append(drawFan(cards.slice(-12), Math.min(size, 12)));
      if (owner !== NOBODY) centre.append(element("div", "note by", bots[owner]));
    }
    if (scene.texts.length) {
      const whose = (seat) => (scene.texts.length > 1 ? [element("b", "", `${bots[seat]}\n`)] : []);
      const texts = scene.texts.map(([seat, text]) => element("pre", "", ...whose(seat), text));
      centre.appendChild(element("div", "words", ...texts)).tabIndex = 0;
    }
    centre.append(element("div", "note", ...drawLabels(scene, NOBODY, "chip", "")));
    return centre;
  }

  /** `options` has `bots`, and may have the `bottom` seat, the `picker` and `seated`. */
  function draw(felt, scene, options) {
    faces = options.faces;
    const seats = options.bots.length;
    const aside = seats > 2 ? Math.max(1, Math.round((seats - 1) / 3)) : 0;
    const stepOf = (seat) => (seat - (options.bottom ?? 0) + seats) % seats;
    function placeOf(seat) {
      const step = stepOf(seat);
      if (step === 0) return "bottom";
      return step <= aside ? "left" : step >= seats - aside ? "right" : "top";
    }
    const names = ["left", "top", "right", "bottom"];
    const areas = Object.fromEntries(names.map((name) => [name, element("div", name)]));
    for (const seat of [...options.bots.keys()].sort((a, b) => stepOf(a) - stepOf(b))) {
      const place = placeOf(seat);
      areas[place][place === "left" ? "prepend" : "append"](drawSeat(seat, scene, options));
    }
    const cloth = element("div", "cloth", ...Object.values(areas));
    cloth.append(drawCentre(scene, options, placeOf));
    cloth.classList.toggle("crowded", seats > 5);
    cloth.classList.toggle("facing", seats <= 2);
    cloth.classList.toggle("picking", !!options.seated && !options.hasChips);
    cloth.classList.toggle("betting", options.hasChips);
    felt.replaceChildren(cloth);
  }

  /** Everything that is not in a hand or in play, in full. */
  function listOthers(list, scene, { bots }) {
    const rows = scene.recalled.map(([words, cards]) => [`${words}: `, ...spell(cards)]);
    for (const [name, owner, size, cards] of scene.piles) {
      if (!size || name === "pile" || (HELD.includes(name) && owner !== NOBODY)) continue;
      const whose = owner === NOBODY ? name : `${bots[owner]}, ${name}`;
      rows.push([`${whose}: `, ...(cards.length ? spell(cards) : [`${size} face down`])]);
    }
    list.replaceChildren(...rows.map((row) => element("li", "", ...row)));
    list.hidden = !rows.length;
  }

  /** The state of the match. */
  function drawSheet(section, { heading, goal, columns, rows }) {
    const row = (tag, cells) => element("tr", "", ...cells.map((cell) => element(tag, "", cell)));
    const lines = [row("th", ["Player", ...columns]), ...rows.map((cells) => row("td", cells))];
    for (const line of lines) line.firstChild.title = line.firstChild.textContent;
    const table = element("table", "score", ...lines);
    section.hidden = columns.length < 2; // A match of one game has nothing to add up.
    section.replaceChildren(element("h2", "", heading), table, element("p", "quiet small", goal));
  }

  /** The result comes first, so that it is never the part that is cut off. */
  function narrate(line, scene) {
    const verdict = scene.verdict ? [element("b", "", scene.verdict), " "] : [];
    const said = scene.verdict ? scene.notices : scene.said;
    line.replaceChildren(...verdict, said.join(" · "));
  }

  /** A replay lists each distinct part of its scenes once. */
  function sceneOf({ parts, views }, view, move) {
    const whole = (index) => (Array.isArray(index) ? index.map((i) => parts[i]) : parts[index]);
    const fields = Object.entries(parts[views[view][move]]);
    const scene = Object.fromEntries(fields.map(([name, index]) => [name, whole(index)]));
    return move ? scene : { ...scene, said: ["The deal", ...scene.said] };
  }

  for (const fan of document.querySelectorAll("[data-cards]")) {
    fan.replaceChildren(...fan.dataset.cards.split(" ").map((card) => drawCard(card)));
  }

  // The stage takes what the window has left under the header.
  const header = document.querySelector("header");
  const measure = () => document.body.style.setProperty("--header", `${header.offsetHeight}px`);
  new ResizeObserver(measure).observe(header);
  measure();

  return { element, draw, drawSheet, listOthers, narrate, sceneOf };
})();
