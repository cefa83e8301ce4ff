// Reveals a bracket a round at a time, for a projector.

const rounds = [...document.querySelectorAll(".bracket section")];
const [back, reveal] = ["back", "reveal"].map((id) => document.getElementById(id));
let shown = 0;

function show(count) {
  shown = Math.min(Math.max(count, 0), rounds.length);
  for (const [index, round] of rounds.entries()) round.classList.toggle("revealed", index < shown);
  back.disabled = shown === 0;
  reveal.disabled = shown === rounds.length;
}

back.onclick = () => show(shown - 1);
reveal.onclick = () => show(shown + 1);
document.onkeydown = ({ key }) => {
  const step = { ArrowRight: 1, PageDown: 1, ArrowLeft: -1, PageUp: -1 }[key];
  if (step) show(shown + step);
};
reveal.parentElement.hidden = false;
show(0);
