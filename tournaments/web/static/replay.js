// Steps through a finished game. The address's fragment holds the move and the view.

const { element, draw, drawSheet, listOthers, narrate, sceneOf } = window.Table;
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const last = data.views.all.length - 1;
let move = 0;
let bottom = 0;
let listed = null;
let timer = null;
let saving = null;
let markChance = () => {};

const twins = data.twins.flatMap((twin) => {
  const [felt, said] = [element("div", "felt"), element("p", "said")];
  const title = element(twin.link ? "a" : "span", "", twin.title);
  const same = twin.views ? "" : " Every move was the same.";
  const heading = element("h3", "", title, element("span", "quiet small", twin.result + same));
  const section = byId("twins").lastElementChild.appendChild(element("section", "", heading));
  byId("twins").hidden = false;
  if (twin.link) title.href = twin.link;
  if (!twin.views) return [];
  section.append(felt, said);
  return [{ twin, felt, said, title }];
});

function listMoves(view) {
  const printed = data.remarks ?? {};
  const rows = data.views[view].map((_, index) => {
    const { said, note } = sceneOf(data, view, index);
    const row = element("li", "", said.join(" · "));
    if (note) row.append(element("pre", "", note));
    for (const own of Object.values(printed)) {
      const lines = (index ? (own[index] ?? "") : "") + (index === last ? (own[0] ?? "") : "");
      if (lines) row.append(element("pre", "", lines));
    }
    row.onclick = () => go(index);
    return row;
  });
  byId("log").start = 0;
  byId("log").replaceChildren(...rows);
  listed = view;
}

function show(wanted) {
  move = Math.min(Math.max(wanted, 0), last);
  const view = byId("view").value;
  const scene = sceneOf(data, view, move);
  if (/^\d/.test(view)) bottom = Number(view);
  draw(byId("table"), scene, { ...data, bottom });
  listOthers(byId("piles"), scene, data);
  narrate(byId("said"), scene);
  drawSheet(byId("sheet"), scene.sheet);
  if (listed !== view) listMoves(view);
  const log = byId("log");
  log.querySelector("[aria-current]")?.removeAttribute("aria-current");
  log.children[move].setAttribute("aria-current", "step");
  log.scrollTop = log.children[move].offsetTop - log.clientHeight / 2;
  markChance(move);
  byId("scrub").value = move;
  byId("link").textContent = `Move ${move} of ${last}`;
  byId("link").href = `#move=${move}&view=${view}`;
  for (const { twin, felt, said, title } of twins) {
    const end = twin.views.all.length - 1;
    const its = sceneOf(twin, "all", move === last ? end : Math.min(move, end));
    draw(felt, its, { ...twin, bottom });
    narrate(said, its);
    if (twin.link) title.href = `${twin.link}#move=${move}&seat=${bottom}`;
  }
  if (move === last) pause();
}

/** Browsers limit how often the address may change, so a held key changes it twice a second. */
function remember() {
  if (saving) return;
  const saved = byId("link").hash;
  history.replaceState(null, "", saved);
  saving = setTimeout(() => {
    saving = null;
    if (saved !== byId("link").hash) remember();
  }, 400);
}

function pause() {
  clearInterval(timer);
  timer = null;
  byId("play").textContent = "Play";
}

function step(wanted) {
  show(wanted);
  remember();
}

function go(wanted) {
  pause();
  step(wanted);
}

function toggle() {
  if (timer) return pause();
  timer = setInterval(() => step(move + 1), last > 150 ? 200 : 700);
  byId("play").textContent = "Pause";
  step(move === last ? 0 : move + 1);
}

function follow() {
  const asked = new URLSearchParams(location.hash.slice(1));
  if (Object.hasOwn(data.views, asked.get("view"))) byId("view").value = asked.get("view");
  if (/^\d+$/.test(asked.get("seat"))) bottom = Number(asked.get("seat")) % data.bots.length;
  show(Number.parseInt(asked.get("move"), 10) || 0);
}

async function showChances() {
  const isAddress = typeof data.chances === "string";
  const found = isAddress ? await (await fetch(data.chances)).json() : data.chances;
  if (!found?.lines) return;
  markChance = window.drawChances(found, data, last, go);
  show(move);
}

byId("back").onclick = () => go(move - 1);
byId("forward").onclick = () => go(move + 1);
byId("play").onclick = toggle;
byId("scrub").oninput = (event) => go(Number(event.target.value));
byId("view").onchange = () => go(move);
window.onhashchange = follow;
// These keys mean the same wherever the focus is. Enter, and the up and down arrows, work it.
document.onkeydown = (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  const moves = { ArrowLeft: move - 1, ArrowRight: move + 1, Home: 0, End: last };
  if (Object.hasOwn(moves, event.key)) go(moves[event.key]);
  else if (event.key === " ") toggle();
  else return;
  event.preventDefault();
};
document.onkeyup = (event) => event.key === " " && event.preventDefault();
follow();
showChances().catch(() => {});
