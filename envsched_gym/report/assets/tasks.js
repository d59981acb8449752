// The task table. It holds one page of rows at a time, so its cost does not grow with the pool.
"use strict";

const PAGE_ROWS = 20;
const byId = (id) => document.getElementById(id);
const count = (value) => value.toLocaleString("en");
const percent = (value, digits = 0) => (value === null ? "–" : `${(100 * value).toFixed(digits)}%`);
const badge = (kind) => element("span", `badge ${kind}`, kind.replaceAll("_", " "));

// Every string reaches the page through here, as a text node and never as markup.
function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

class TaskTable {
  constructor(texts) {
    this.texts = texts;
    this.folded = texts.map((text) => text.toLowerCase());
    this.order = { column: "picks", sign: -1 };
    this.headers = document.querySelectorAll("#tasks th");
    byId("search").oninput = () => this.filter();
    byId("previous").onclick = () => this.turnTo(this.first - PAGE_ROWS);
    byId("next").onclick = () => this.turnTo(this.first + PAGE_ROWS);
    for (const header of this.headers) header.onclick = () => this.sortBy(header.dataset.sort);
  }

  show(tasks) {
    this.tasks = tasks;
    this.sort();
  }

  sortBy(column) {
    const natural = column === "id" || column === "reason" ? 1 : -1;
    this.order = { column, sign: column === this.order.column ? -this.order.sign : natural };
    this.sort();
  }

  sort() {
    const { column, sign } = this.order;
    const text = (number) => this.folded[number] || null;
    const key = { id: text, reason: text, latest: (means) => means.at(-1) ?? null }[column];
    const keys = key ? this.tasks[column].map(key) : this.tasks[column];
    const blanksLast = (a, b) => (a === null) - (b === null) || sign * ((a > b) - (a < b));
    this.sorted = [...keys.keys()].sort((a, b) => blanksLast(keys[a], keys[b]));
    for (const header of this.headers) {
      header.ariaSort = header.dataset.sort === column ? (sign > 0 ? "ascending" : "descending") : null;
    }
    this.filter();
  }

  filter() {
    const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
    const columns = ["id", "env", "prompt", "reason", "flag"].map((name) => this.tasks[name]);
    const has = (task, word) => columns.some((column) => this.folded[column[task]].includes(word));
    this.matches = this.sorted.filter((task) => words.every((word) => has(task, word)));
    this.turnTo(0);
  }

  turnTo(first) {
    this.first = first;
    const total = this.matches.length;
    const last = Math.min(first + PAGE_ROWS, total);
    const rows = this.matches.slice(first, last).map((task) => this.row(task));
    document.querySelector("#tasks tbody").replaceChildren(...rows);
    byId("count").textContent = total ? `${count(first + 1)}–${count(last)} of ${count(total)}` : "No task matches";
    byId("previous").disabled = first === 0;
    byId("next").disabled = last === total;
  }

  row(task) {
    const { tasks } = this;
    const text = (column) => this.texts[tasks[column][task]];
    const name = element("div", "clipped", text("flag") && badge(text("flag")), text("id"));
    const row = element(
      "tr", "",
      element("td", "", name, element("div", "clipped note", text("prompt"))),
      element("td", "number", count(tasks.picks[task])),
      element("td", "", element("div", "bars", ...tasks.latest[task].map(bar))),
      element("td", "number", percent(tasks.mixed[task])),
      element("td", "number", percent(tasks.predicted[task])),
      element("td", "note", text("reason") || (tasks.picks[task] ? "picked elsewhere" : "never picked")),
    );
    row.onclick = () => row.classList.toggle("open");
    return row;
  }
}

function bar(mean) {
  const node = element("i", "");
  node.style.setProperty("--mean", `${mean}%`);
  node.title = `mean reward ${mean}%`;
  return node;
}
