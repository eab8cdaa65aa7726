"use strict";
// The report's behaviour: choose a number, copy a command, print everything.
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const byId = (id) => document.getElementById(id);
document.documentElement.classList.add("scripted");

function choose(number) {
  if (!number) return;
  all(".number[aria-current]").forEach((other) => other.removeAttribute("aria-current"));
  all(".part.shown").forEach((part) => part.classList.remove("shown"));
  number.setAttribute("aria-current", "true");
  for (const part of number.dataset.show.trim().split(" ").map(byId)) {
    part.classList.add("shown");
    byId("evidence").append(part);
  }
  byId("evidence").scrollTop = 0;
}

function dismiss() {
  byId("evidence")?.classList.remove("asked");
  document.querySelector(".number[aria-current]")?.focus();
}

document.addEventListener("click", async (event) => {
  const target = event.target.closest(".number, [data-copy], [data-dismiss]");
  if (target?.matches(".number")) {
    event.preventDefault();
    choose(target);
    byId("evidence").classList.add("asked");
    if (!event.detail) byId("evidence").focus({ preventScroll: true }); // by keyboard
  } else if (target?.matches("[data-copy]")) {
    getSelection().selectAllChildren(target.previousElementSibling);
    await navigator.clipboard?.writeText(target.dataset.copy).then(() => (target.textContent = "Copied"), () => {});
  } else if (target) {
    dismiss();
  }
});
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && event.target.closest(".evidence")) dismiss();
});
addEventListener("beforeprint", () => all("details.all").forEach((table) => (table.open = true)));
choose(document.querySelector("[data-first]"));
