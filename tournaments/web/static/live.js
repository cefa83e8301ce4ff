// Keeps the parts of a page that are marked data-live up to date, and says when it cannot.

(() => {
  const EVERY = 3000;
  const PATIENCE = 5000;
  const pulse = document.getElementById("pulse");
  const hasOwn = document.querySelector("[data-live]:not([data-live=status], [data-live=news])");
  const source = document.body.dataset.source || (hasOwn ? location.href : "/status");
  const parts = {
    day: "numeric",
    month: "short",
    hour: "numeric",
    minute: "2-digit",
    timeZoneName: "short",
  };
  const clock = new Intl.DateTimeFormat(undefined, parts);
  const withYear = new Intl.DateTimeFormat(undefined, { ...parts, year: "numeric" });

  function timeLeft(moment) {
    const minutes = Math.ceil((moment - Date.now()) / 60000);
    const hours = Math.floor(minutes / 60);
    if (hours >= 48) return ` (in ${Math.floor(hours / 24)} days)`;
    return minutes > 0 ? ` (in ${hours ? `${hours} h ` : ""}${minutes % 60} min)` : "";
  }

  function localise(page) {
    for (const time of page.querySelectorAll("time")) {
      const moment = new Date(time.dateTime);
      const format = moment.getFullYear() === new Date().getFullYear() ? clock : withYear;
      time.textContent = format.format(moment) + (time.matches(".counted") ? timeLeft(moment) : "");
    }
    const zone = clock.resolvedOptions().timeZone;
    for (const input of page.querySelectorAll("[data-zone]")) input.setAttribute("value", zone);
  }

  /** Changes only what differs, so that a selection, the focus and what has been typed all stay. */
  function mend(shown, fresh) {
    if (shown.nodeName !== fresh.nodeName) return shown.replaceWith(fresh);
    if (shown.nodeType !== Node.ELEMENT_NODE) {
      if (shown.data !== fresh.data) shown.data = fresh.data;
      return;
    }
    for (const name of new Set([...shown.getAttributeNames(), ...fresh.getAttributeNames()])) {
      const value = fresh.getAttribute(name);
      if (name === "open" || name === "aria-busy" || value === shown.getAttribute(name)) continue;
      if (value === null) shown.removeAttribute(name);
      else shown.setAttribute(name, value);
    }
    const wanted = [...fresh.childNodes];
    const named = new Map([...shown.children].map((child) => [child.id, child]));
    wanted.forEach((child, index) => {
      const here = shown.childNodes[index];
      const match = child.id ? named.get(child.id) : here?.id ? null : here;
      if (!here || match !== here) shown.insertBefore(match ?? child, here ?? null);
      if (match) mend(match, child);
    });
    while (shown.childNodes[wanted.length]) shown.lastChild.remove();
  }

  async function refresh() {
    const options = { signal: AbortSignal.timeout(PATIENCE), headers: { "X-Refresh": "1" } };
    const response = await fetch(source, options);
    if (!response.ok) throw new Error(response.statusText);
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    localise(page);
    for (const part of document.querySelectorAll("[data-live]")) {
      const fresh = page.querySelector(`[data-live="${part.dataset.live}"]`);
      if (fresh) mend(part, fresh);
      else if (part.dataset.live !== "news") throw new Error("signed out");
    }
  }

  let heard = Date.now();

  function show(isLive) {
    if (isLive) heard = Date.now();
    const words = isLive ? "live" : `not updated since ${new Date(heard).toLocaleTimeString()}`;
    if (pulse.textContent !== words) pulse.textContent = words;
    pulse.className = isLive ? "good" : "bad";
  }

  async function poll() {
    if (!document.hidden) {
      await refresh().then(
        () => show(true),
        () => show(false),
      );
    } else if (Date.now() - heard > 2 * EVERY) show(false);
    setTimeout(poll, EVERY);
  }

  localise(document);
  show(true);
  setTimeout(poll, EVERY);
})();
