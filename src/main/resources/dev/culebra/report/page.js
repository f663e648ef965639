"use strict";

// data-from lists a line's place in the source, then those of the calls that it was inlined through.
const placesOf = line => line.dataset.from?.split(" ") ?? [];
// data-covers lists the places on a line of source.
const coveredBy = line => line.dataset.covers?.split(" ") ?? [];

function reveal(element) {
  const stage = element.closest(".stage");
  const top = element.getBoundingClientRect().top - stage.getBoundingClientRect().top;
  if (top < 0 || top > stage.clientHeight - 20) stage.scrollTop += top - stage.clientHeight / 3;
}

// Lights what came from the line's place, and more faintly the calls that led to it.
function follow(line) {
  const own = new Set([...coveredBy(line), ...placesOf(line).slice(0, 1)]);
  const callers = placesOf(line).slice(1);
  line.classList.add("lit");
  for (const other of document.querySelectorAll("[data-from], [data-covers]")) {
    const places = placesOf(other), covered = coveredBy(other);
    if ([...places, ...covered].some(place => own.has(place))) other.classList.add("lit");
    else if ([places[0], ...covered].some(place => callers.includes(place))) other.classList.add("related");
  }
  for (const stage of document.querySelectorAll(".stage")) {
    const first = stage.querySelector(".lit") ?? stage.querySelector(".related");
    if (first && !stage.contains(line)) reveal(first);
  }
}

// Outlines every mention of a value in its function, and follows the line that defines it.
function followValue(name) {
  const mentions = [...name.closest("pre").querySelectorAll("var")].filter(v => v.textContent === name.textContent);
  mentions.forEach(mention => mention.classList.add("chosen"));
  follow(mentions[0].parentElement); // Blocks are listed so that a definition comes before its uses.
}

function findBlock(clicked) {
  for (const part of clicked.closest(".function").querySelectorAll(`[data-block="${clicked.dataset.block}"]`)) {
    part.classList.add("lit");
    if (part !== clicked) reveal(part);
  }
}

document.querySelector("main").addEventListener("click", ({ target }) => {
  if (target.closest("h2")) {
    target.closest("section").classList.toggle("closed");
    return;
  }
  for (const marked of document.querySelectorAll(".lit, .related, .chosen")) {
    marked.classList.remove("lit", "related", "chosen");
  }
  if (target.matches("var")) followValue(target);
  else if (target.closest("[data-block]")) findBlock(target.closest("[data-block]"));
  else if (target.matches("[data-from]")) follow(target);
  else if (target.closest("[data-covers]")) follow(target.closest("[data-covers]"));
});
