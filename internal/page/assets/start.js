// What the page does as a whole.

const panel = byId("timeline") && new Panel();
const prefersDark = matchMedia("(prefers-color-scheme: dark)");

prefersDark.addEventListener("change", () => panel?.chart.restyle());

byId("theme").addEventListener("click", () => {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : prefersDark.matches;
  style.colorScheme = isDark ? "light" : "dark";
  panel?.chart.restyle();
});

/** Unfolds what an address points to, and all that it lies in. */
function unfold(hash) {
  for (let folded = byId(hash.slice(1))?.closest("details"); folded; folded = folded.parentElement.closest("details")) folded.open = true;
}

unfold(location.hash);

document.addEventListener("click", ({ target }) => {
  const [link, button, fold] = ["a[href^='#']", "button", ".fold"].map((selector) => target.closest(selector));
  if (link) {
    unfold(link.hash);
  } else if (button && fold) {
    fold.nextElementSibling.hidden = false;
    fold.closest("[tabindex]").focus({ preventScroll: true });
    fold.remove();
  } else if (button && Object.keys(button.dataset).length > 0) {
    panel.follow(button.dataset);
  }
});

document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || !panel || event.ctrlKey || event.metaKey || event.target.matches("input, select")) return;
  event.preventDefault();
  byId("search").focus();
  byId("search").select();
});
