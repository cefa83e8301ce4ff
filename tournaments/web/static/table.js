// Draws any game from its piles and counters. Text only ever goes in through textContent.

window.Table = (() => {
  const SUITS = { s: ["♠", "spades"], c: ["♣", "clubs"], d: ["♦", "diamonds"], h: ["♥", "hearts"] };
  const HELD = ["hand", "stack"];
  const NOBODY = -1;
  const MOST_BACKS = 13;

  function element(tag, className, ...children) {
    const made = Object.assign(document.createElement(tag), { className });
    made.append(...children);
    return made;
  }

  /** Its index, its pip and its spoken name. A game's own card shows its two characters. */
  function nameCard(card) {
    if (card === "Xr" || card === "Xb") return ["J", "★", "joker"];
    if (!/^[2-9TJQKA][scdh]$/.test(card)) return [card[0], card[1], card];
    const rank = card[0] === "T" ? "10" : card[0];
    const [symbol, suit] = SUITS[card[1]];
    return [rank, `${symbol}\ufe0e`, `${rank} of ${suit}`]; // As text, and not as an emoji.
  }

  const isRed = (card) => "dh".includes(card[1]) || card === "Xr";

  function drawCard(card, pickable = false) {
    const face = element(pickable && card ? "button" : "span", "card");
    if (card) {
      const [rank, pip, name] = nameCard(card);
      face.classList.toggle("red", isRed(card));
      face.dataset.card = card;
      if (!pickable) face.setAttribute("role", "img");
      face.setAttribute("aria-label", name);
      face.append(element("span", "index", `${rank}\n${pip}`), element("span", "pip", pip));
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
    return cards.flatMap((c) => [element("span", isRed(c) ? "tile red" : "tile", spelled(c)), " "]);
  }

  function drawLabels(scene, owner, first = []) {
    const own = scene.labels.filter((label) => label[0] === owner);
    const chips = own.filter((label) => label[2] === "chip").map((l) => element("b", "chip", l[1]));
    const plain = [...first, ...own.filter((label) => label[2] !== "chip").map((l) => l[1])];
    return element("div", "note", ...chips, plain.join(" · "));
  }

  function drawSeat(seat, scene, { bots, places, scores, sides, telling, picker }) {
    const plate = element("div", "plate", bots[seat]);
    plate.title = bots[seat];
    if (new Set(sides).size > 1) plate.prepend(element("i", `side-${sides[seat] % 2}`));
    const box = element("div", "seat", plate);
    box.classList.toggle("to-move", seat === scene.turn);
    box.classList.toggle(
      "out",
      scene.labels.some((l) => l[0] === seat && l[2] === "out"),
    );
    const notes = [];
    if (scene.turn === NOBODY && places) notes.push(`place ${places[seat]}`);
    if (scene.turn === NOBODY && scores) notes.push(`score ${scores[seat].toLocaleString("en")}`);
    const own = scene.piles.filter(([name, owner]) => owner === seat && name !== "pile");
    const others = element("div", "note");
    const fans = [];
    for (const [name, , size, cards] of own) {
      const shown = size <= 3 ? cards : cards.filter((card) => telling.includes(card));
      if (!HELD.includes(name)) {
        if (shown.length) others.append(`${name} `, ...spell(shown));
        continue;
      }
      fans.push(drawFan(cards, size, seat === picker));
      if (size > 2 && size > cards.length) notes.push(`${size} cards`);
    }
    box.append(drawLabels(scene, seat, notes), ...fans, others);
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
    if (scene.text) {
      centre.appendChild(element("pre", "words", scene.text)).tabIndex = 0;
    }
    centre.append(drawLabels(scene, NOBODY));
    return centre;
  }

  /** `options` has `bots`, and may have `places`, `scores`, the `bottom` seat and the `picker`. */
  function draw(felt, scene, options) {
    const seats = options.bots.length;
    const aside = seats > 2 ? Math.max(1, Math.floor((seats - 1) / 3)) : 0;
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
    cloth.classList.toggle("picking", options.picker !== undefined || !!options.seated);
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

  /** A replay lists each distinct pile and text once. */
  function sceneOf(replay, view, move) {
    const scene = replay.views[view][move];
    const piles = scene.piles.map((index) => replay.piles[index]);
    const said = move ? scene.said : ["The deal", ...scene.said];
    return { ...scene, piles, said, text: replay.texts[scene.text] };
  }

  for (const fan of document.querySelectorAll("[data-cards]")) {
    fan.replaceChildren(...fan.dataset.cards.split(" ").map((card) => drawCard(card)));
  }

  // The stage takes what the window has left under the header.
  const header = document.querySelector("header");
  const measure = () => document.body.style.setProperty("--header", `${header.offsetHeight}px`);
  new ResizeObserver(measure).observe(header);
  measure();

  return { element, draw, listOthers, sceneOf };
})();
