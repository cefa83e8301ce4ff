// Sends a form only once, fills a refused one in again, and takes the token from a sign-in link.

const typedIn = (form) => [
  ...form.querySelectorAll(
    "input:not([type=hidden], [type=password], [type=file]), select, textarea",
  ),
];

/** What tells a form from the others on its page. */
function identify(form) {
  const own = form.querySelectorAll("[type=hidden]:not([name=csrf], [name=state])");
  return JSON.stringify([form.getAttribute("action"), ...[...own].map(({ value }) => value)]);
}

function fillInAgain() {
  const [sent, fields] = JSON.parse(sessionStorage.getItem("sent") ?? "[]");
  sessionStorage.removeItem("sent");
  const form = [...document.forms].find((each) => identify(each) === sent);
  if (!form || !document.querySelector(".flash.bad")) return;
  for (const [index, field] of typedIn(form).entries()) Object.assign(field, fields[index]);
  form.closest("details")?.setAttribute("open", "");
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  const fields = typedIn(form).map(({ value, checked, type }) =>
    ["checkbox", "radio"].includes(type) ? { checked } : { value },
  );
  sessionStorage.setItem("sent", JSON.stringify([identify(form), fields]));
  if (form.method !== "post" || form.hasAttribute("data-download")) return;
  if (form.hasAttribute("aria-busy")) event.preventDefault();
  form.setAttribute("aria-busy", "true");
});

window.addEventListener("pageshow", () => {
  for (const form of document.forms) form.removeAttribute("aria-busy");
});

document.addEventListener("change", ({ target }) => {
  if (target.name === "entrant") target.form.querySelector("[name=rival][value='']").checked = true;
});

function takeToken() {
  const field = document.querySelector("[name=token]");
  if (!field || !/^#[0-9a-f]{40}$/.test(location.hash)) return;
  field.value = location.hash.slice(1);
  history.replaceState(null, "", location.pathname);
  field.form.querySelector("button").focus();
}

window.addEventListener("hashchange", takeToken);
takeToken();
fillInAgain();
