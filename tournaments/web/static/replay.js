// Steps through a finished game. The address's fragment holds the move and the view.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const last = data.views.all.length - 1;
let move = 0;
let timer = null;

function show(wanted) {
  move = Math.min(Math.max(wanted, 0), last);
  const view = byId("view").value;
  const scene = data.views[view][move];
  const piles = scene.piles.map((index) => data.piles[index]);
  const text = data.texts[scene.text];
  const said = move ? scene.said : ["The deal", ...scene.said];
  window.drawTable({ ...scene, piles, said, text }, { ...data, bottom: Number(view) || 0 });
  byId("scrub").value = move;
  byId("link").textContent = `Move ${move} of ${last}`;
  byId("link").href = `#move=${move}&view=${view}`;
  if (move === last) pause();
}

function remember() {
  history.replaceState(null, "", byId("link").hash);
}

function pause() {
  clearInterval(timer);
  timer = null;
  byId("play").textContent = "Play";
}

function go(wanted) {
  pause();
  show(wanted);
  remember();
}

function toggle() {
  if (timer) return go(move);
  show(move === last ? 0 : move + 1);
  timer = setInterval(() => show(move + 1), last > 150 ? 200 : 700);
  byId("play").textContent = "Pause";
}

function follow() {
  const asked = new URLSearchParams(location.hash.slice(1));
  if (Object.hasOwn(data.views, asked.get("view"))) byId("view").value = asked.get("view");
  show(Number.parseInt(asked.get("move"), 10) || 0);
}

byId("back").onclick = () => go(move - 1);
byId("forward").onclick = () => go(move + 1);
byId("play").onclick = toggle;
byId("scrub").oninput = (event) => go(Number(event.target.value));
byId("view").onchange = () => go(move);
window.onhashchange = follow;
document.onkeydown = (event) => {
  if (event.target.matches("input, select") || event.altKey || event.ctrlKey || event.metaKey)
    return;
  const moves = { ArrowLeft: move - 1, ArrowRight: move + 1, Home: 0, End: last };
  if (Object.hasOwn(moves, event.key)) go(moves[event.key]);
  else if (event.key === " " && !event.target.matches("button")) toggle();
  else return;
  event.preventDefault();
};
follow();
