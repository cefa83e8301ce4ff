// Draws how each seat's chances moved through a game. Returns a function that marks a move.

window.drawChances = ({ title, note, lines, turns }, { bots }, last, go) => {
  const section = document.getElementById("chances");
  const svg = section.querySelector("svg");
  const x = (move) => (300 * move) / Math.max(last, 1);
  const y = (chance) => 97 - 94 * chance;
  function percent(chance) {
    if (chance > 0 && chance < 0.01) return "under 1%";
    return chance > 0.99 && chance < 1 ? "over 99%" : `${Math.round(100 * chance)}%`;
  }

  function add(className, points) {
    const line = svg.appendChild(document.createElementNS(svg.namespaceURI, "polyline"));
    line.setAttribute("class", className);
    line.setAttribute("points", points.map(([move, chance]) => [x(move), y(chance)]).join(" "));
    return line;
  }

  const across = (chance) => [0, last].map((move) => [move, chance]);
  const upright = (move) => [0, 1].map((chance) => [move, chance]);
  add("even", across(0.5));
  const { element } = window.Table;
  for (const [move, seat, before, after] of turns) {
    add("turning", upright(move));
    const words = `Move ${move}: ${bots[seat]}, from ${percent(before)} to ${percent(after)}`;
    const button = element("button", "", words);
    button.onclick = () => go(move);
    section.querySelector(".turns").append(element("li", "", button));
  }
  lines.forEach((points, seat) => {
    const style = `seat-${seat % 5} ${seat > 4 ? "dashed" : ""}`;
    add(style, points);
    const key = element("span", "", element("i", style), bots[seat]);
    section.querySelector(".legend").append(key, " ");
  });
  const cursor = add("cursor", upright(0));
  svg.onclick = (event) => {
    const box = svg.getBoundingClientRect();
    go(Math.round((last * (event.clientX - box.left)) / box.width));
  };
  section.querySelector("h2").textContent = title;
  section.lastElementChild.textContent = note;
  section.hidden = false;
  return (move) => cursor.setAttribute("transform", `translate(${x(move)})`);
};
