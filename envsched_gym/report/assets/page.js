// Draws the figures, which come ready from Python, and switches between runs.
const data = JSON.parse(byId("data").textContent);
const table = new TaskTable(data.texts);
const PLOT_CONFIG = { responsive: true, displaylogo: false, modeBarButtons: [["resetScale2d", "toImage"]] };

function draw(charts) {
  const entries = Object.entries(charts).map(([id, figure]) => [byId(id), figure]);
  for (const [node, figure] of entries) {
    Plotly.purge(node);
    node.replaceChildren(figure ? "" : element("div", "empty", node.dataset.empty ?? "No results yet."));
  }
  // Only now are the widths final, since an empty card may have left its row.
  for (const [node, figure] of entries) {
    if (figure) Plotly.newPlot(node, figure.data, figure.layout, PLOT_CONFIG);
  }
}

function label(run) {
  const dot = element("span", "dot");
  dot.style.background = run.color;
  return [dot, run.name];
}

function summaryRow(run) {
  const { strategy, rollouts, before, after, pool, flat, tried, tasks } = run.summary;
  const evaluation = (before === null ? "" : `${percent(before, 1)} → `) + percent(after, 1);
  const numbers = [
    count(rollouts), evaluation, percent(pool, 1), percent(flat, 1),
    `${count(tried)} of ${count(tasks)}`, count(run.findings.length),
  ];
  return element(
    "tr", "",
    element("td", "", ...label(run)),
    element("td", "", strategy),
    ...numbers.map((number) => element("td", "number", number)),
  );
}

function select(run) {
  data.runs.forEach((each, index) => (byId("tabs").children[index].ariaSelected = each === run));
  const findings = run.findings.length ? run.findings : [{ kind: "fine", message: "No findings." }];
  byId("findings").replaceChildren(...findings.map(({ kind, message }) => element("li", "", badge(kind), message)));
  const { shown, all } = run.envs;
  byId("shown-envs").textContent = shown < all ? `The ${shown} most picked of ${count(all)}.` : "Most picked first.";
  draw(run.charts);
  table.show(run.tasks);
}

for (const run of data.runs) {
  document.querySelector("#summary tbody").append(summaryRow(run));
  const tab = element("button", "", ...label(run));
  tab.role = "tab";
  tab.onclick = () => select(run);
  byId("tabs").append(tab);
}
draw(data.charts);
select(data.runs[0]);
