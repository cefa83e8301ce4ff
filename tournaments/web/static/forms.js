// Sends a form only once, and takes the token from a sign-in link.

document.addEventListener("submit", (event) => {
  const form = event.target;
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
