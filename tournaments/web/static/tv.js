// Plays finished games, one after another, for a projector.

const { draw, narrate, sceneOf } = window.Table;
const byId = (id) => document.getElementById(id);
const sleep = (time) => new Promise((wake) => setTimeout(wake, time));

async function showOne(turn) {
  const response = await fetch(`/tv/game?turn=${turn}`, { signal: AbortSignal.timeout(10000) });
  const replay = await response.json();
  const moves = replay?.views?.all.length ?? 0;
  for (let move = 0; move < moves; move++) {
    const scene = sceneOf(replay, "all", move);
    byId("showing").textContent = replay.title;
    narrate(byId("said"), scene);
    draw(byId("table"), scene, replay);
    await sleep(Math.min(1500, 50000 / moves));
  }
}

(async () => {
  for (let turn = 0; ; turn++) {
    await showOne(turn).catch(() => {});
    await sleep(3000);
  }
})();
