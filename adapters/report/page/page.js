// Reads the data, and lays out what every report has.

const PAGES = {
  rerank: rankingPage,
  annotate: rankingPage,
  calibrate: calibrationPage,
  plan: planPage,
  "batch-effects": batchesPage,
};
const openedBlocks = [];

// The JSON in one of the page's gzipped blocks.
function block(place) {
  if (!openedBlocks[place]) {
    const packed = atob(document.querySelectorAll("script.block")[place].textContent);
    const stream = new Blob([Uint8Array.from(packed, (byte) => byte.charCodeAt(0))]).stream();
    openedBlocks[place] = new Response(stream.pipeThrough(new DecompressionStream("gzip"))).json();
  }
  return openedBlocks[place];
}

// Loads and then shows, unless something else was asked for meanwhile.
function latest(load, show) {
  let wanted;
  return async (row) => {
    wanted = row;
    const loaded = await load(row);
    if (wanted === row) show(row, loaded);
  };
}

function settingsSection({ method, settings, versions, fitted }) {
  const learnt = Object.entries(fitted ?? {}).map(([name, value]) => [name.replaceAll("_", " "), brief(value)]);
  const cards = [
    card("Options", null, facts(Object.entries(settings))),
    method && methodCard(method, learnt.length ? 400 : 600),
    learnt.length > 0 && card("Learnt from this run", null, facts(learnt)),
  ];
  const packages = Object.entries(versions).map((pair) => pair.join(" "));
  return section("Settings", html("div.several", cards), html("div.muted", `Versions: ${packages.join(", ")}`));
}

// Notes are written for a terminal, with commands and columns between backticks.
function noteItem(note) {
  const parts = note.split(/`([^`]+)`/).map((text, at) => (at % 2 ? html("code", text) : text));
  return html("li", parts);
}

function drawReport() {
  const report = JSON.parse(document.getElementById("overview").textContent);
  const page = PAGES[report.command](report);
  const sections = [...page.sections, settingsSection(report)].filter(Boolean);
  const links = sections.map((one) => html("a", { href: `#${one.id}` }, one.firstChild.textContent));
  const notes = report.notes.length > 0 && html("ul.notes", { "aria-label": "Notes" }, report.notes.map(noteItem));
  document.body.prepend(html("header", html("div", html("b", "elute"), html("h1", page.title), html("nav", links))));
  put(document.querySelector("main"), html("div.tiles", page.tiles), notes, sections);
}

addEventListener("DOMContentLoaded", drawReport);
