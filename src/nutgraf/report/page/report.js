// Users' text reaches the page only as text nodes. The charts get only aspect words, dates and numbers.
const byId = (id) => document.getElementById(id);

async function unpacked(id) {
  const coded = atob(byId(id).textContent);
  const bytes = new Uint8Array(coded.length);
  for (let index = 0; index < coded.length; index++) bytes[index] = coded.charCodeAt(index);
  byId(id).remove();
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
}

function element(tag, ...children) {
  const node = document.createElement(tag);
  node.append(...children);
  return node;
}

const [charts, json] = await Promise.all([unpacked("packed-charts"), unpacked("packed-data")]);
document.head.append(element("script", charts));
const { language, labels, rows, subjects, incidents, periods } = JSON.parse(json);
const verdicts = language === "en" ? ["1", "0", "-1"] : ["0"];
const allRows = rows.text.map((_, row) => row);
for (const subject of subjects) {
  subject.verdicts = new Map();
  for (const [verdict, gaps] of Object.entries(subject.rows)) {
    let row = 0;
    for (const gap of gaps) subject.verdicts.set((row += gap), verdict);
  }
}

const counted = (label, count) => label.replace("{count}", count.toLocaleString(language));
const textCount = (count) => (count === 1 ? labels.oneText : counted(labels.texts, count));

function showPages(list, more, items, size, toNode) {
  list.replaceChildren();
  more.onclick = () => {
    list.append(...items.slice(list.children.length, list.children.length + size).map(toNode));
    more.hidden = list.children.length >= items.length;
  };
  more.onclick();
}

// The texts

let filters = [];
let searchable;

function rowNode(row) {
  const characters = Array.from(rows.text[row]); // the marks count code points
  const bounds = [0, ...rows.marks[row], characters.length];
  const parts = bounds.slice(1).map((end, index) => {
    const part = characters.slice(bounds[index], end).join("");
    return index % 2 ? element("mark", part) : part;
  });
  const facts = [counted(labels.row, row + 1), rows.group?.[row], rows.date?.[row]].filter(Boolean).join(" · ");
  return element("article", element("b", rows.headline[row]), element("small", facts), element("p", ...parts));
}

function filterNode(filter) {
  const button = element("button", `${filter.name} ×`);
  button.title = labels.remove;
  button.onclick = () => {
    filters = filters.filter((other) => other !== filter);
    showRows();
  };
  return button;
}

function showRows() {
  const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length) {
    searchable ??= allRows.map((row) => [rows.text[row], rows.headline[row], rows.group?.[row]].join("\n").toLowerCase());
  }
  const found = allRows.filter(
    (row) => filters.every(({ test }) => test(row)) && words.every((word) => searchable[row].includes(word)),
  );
  byId("filters").replaceChildren(...filters.map(filterNode));
  byId("found").textContent = textCount(found.length);
  showPages(byId("rows"), byId("more-rows"), found, 30, rowNode);
}

function openRows({ subject, verdict, group, period, incident }) {
  const chosen = subjects[subject];
  const members = new Set(incident?.rows);
  filters = [
    chosen && {
      name: verdict && language === "en" ? `${chosen.name}: ${labels[verdict]}` : chosen.name,
      test: (row) => (verdict ? chosen.verdicts.get(row) === verdict : chosen.verdicts.has(row)),
    },
    group !== undefined && { name: group || labels.noGroup, test: (row) => rows.group[row] === group },
    period !== undefined && { name: periods[period], test: (row) => rows.period[row] === period },
    incident && { name: incident.headline, test: (row) => members.has(row) },
  ].filter(Boolean);
  byId("search").value = "";
  showRows();
  byId("read").scrollIntoView();
}

function incidentNode(incident) {
  const button = element("button", element("b", textCount(incident.rows.length)), incident.headline);
  button.onclick = () => openRows({ incident });
  return button;
}

// The charts

const style = getComputedStyle(document.documentElement);
const colors = { 1: "--praise", 0: "--neutral", "-1": "--complaint" };

function bars(verdict, values) {
  return { type: "bar", name: labels[verdict], meta: verdict, marker: { color: style.getPropertyValue(colors[verdict]) }, ...values };
}

function draw(id, traces, xaxis, yaxis) {
  const axis = { fixedrange: true, automargin: true };
  const layout = {
    barmode: "stack",
    showlegend: false,
    margin: { l: 0, r: 10, t: 10, b: 0 },
    font: { family: "system-ui, sans-serif", size: 14 },
    xaxis: { ...axis, ...xaxis },
    yaxis: { ...axis, ...yaxis },
  };
  return Plotly.react(byId(id), traces, layout, { displayModeBar: false, responsive: true });
}

async function drawSubjects() {
  const y = subjects.map(({ name }) => name);
  const traces = verdicts.map((verdict) =>
    bars(verdict, { orientation: "h", y, x: subjects.map((one) => one.rows[verdict].length), hovertemplate: "%{y}: %{x:,}" }),
  );
  const yaxis = { type: "category", autorange: "reversed", ticksuffix: " ", dtick: 1 };
  const chart = await draw("subject-chart", traces, { title: { text: labels.axis }, tickangle: 0 }, yaxis);
  chart.on("plotly_click", ({ points: [point] }) => openRows({ subject: point.pointIndex, verdict: point.data.meta }));
}

function drawTrend() {
  const subject = subjects[byId("trend-subject").value];
  const traces = (subject ? verdicts : [undefined]).map((verdict) => {
    const y = periods.map(() => 0);
    for (const row of allRows) {
      if (rows.period[row] !== null && subject?.verdicts.get(row) === verdict) y[rows.period[row]]++;
    }
    return { ...bars(verdict ?? "0", { x: periods, y, hovertemplate: "%{x}: %{y:,}<extra></extra>" }), meta: verdict };
  });
  if (!subject) traces[0].marker.color = "#3d6fb4";
  return draw("trend-chart", traces, { type: "category", nticks: 7 }, { title: { text: labels.axis } });
}

byId("search").oninput = showRows;
for (const button of document.querySelectorAll("[data-subject], [data-group]")) {
  button.onclick = () => openRows(button.dataset);
}
if (subjects.length) await drawSubjects();
if (incidents?.length) showPages(byId("incidents"), byId("more-incidents"), incidents, 10, incidentNode);
if (periods) {
  byId("trend-subject").onchange = drawTrend;
  (await drawTrend()).on("plotly_click", ({ points: [point] }) =>
    openRows({ subject: byId("trend-subject").value, verdict: point.data.meta, period: point.pointIndex }),
  );
}
showRows();
