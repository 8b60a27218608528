// Heat maps of plates: as measured, the artefact, and as corrected.

const PLATES_ABREAST = 4;

function platesCard({ plates, wells }, values, label, isOrdinal) {
  const placed = indices(wells.row.length).filter((row) => wells.row[row] >= 0 && values.before[row] != null);
  const byPlate = groupBy(placed, (row) => plates?.codes[row] ?? -1);
  const sheets = [...byPlate]
    .sort(([one], [other]) => one - other)
    .map(([code, rows]) => [plates?.names[code] ?? "No plate", rows]);
  const body = html("div");
  const draw = (start) => {
    const own = sheets.slice(start, start + PLATES_ABREAST);
    const shown = sheets.length > 1 ? [["Mean of all plates", placed], ...own] : own;
    const layer = (title, key, scale) => [
      html("div.side", html("b", title), colourKey(scale)),
      shown.map(([name, rows]) => heatMap(`${title}: ${name}`, wells, rows, values[key], scale)),
    ];
    const grid = html(
      "div.plates",
      { style: { gridTemplateColumns: `110px repeat(${shown.length}, minmax(150px, 340px))` } },
      html("div"),
      shown.map(([name]) => html("h4", { title: name }, name)),
      layer("Measured", "before", scale),
      layer("Artefact", "artefact", artefactScale),
      layer("Corrected", "after", scale),
    );
    put(
      body,
      html("div.scrolls", grid),
      sheets.length > PLATES_ABREAST && pager(start, PLATES_ABREAST, sheets.length, draw),
    );
  };
  const scale = colourScale(placed.map((row) => values.before[row]));
  const artefactScale = colourScale(
    placed.map((row) => values.artefact[row]),
    0,
  );
  draw(0);
  const latent = isOrdinal ? " The artefact is on the latent scale." : "";
  return card("Plates", `${label}, well by well. The artefact has a colour scale of its own.${latent}`, body);
}

// A few extreme wells should not bleach the rest.
function colourScale(values, centre = mean(values)) {
  return {
    centre,
    reach:
      quantile(
        values.map((value) => Math.abs(value - centre)),
        0.98,
      ) || 1,
  };
}

function colourKey({ centre, reach }) {
  return html(
    "div.colours",
    html("i"),
    html(
      "div",
      [reach, 0, -reach].map((step) => html("span", brief(centre + step))),
    ),
  );
}

function heatMap(title, wells, rows, values, { centre, reach }) {
  const [height, width] = [wells.row_names.length, wells.columns];
  const byWell = groupBy(rows, (row) => wells.row[row] * width + wells.column[row]);
  const cells = [...byWell].map(([well, own]) => {
    const [row, column, value] = [Math.floor(well / width), well % width, mean(own.map((at) => values[at]))];
    const strength = Math.min(Math.abs(value - centre) / reach, 1).toFixed(2);
    const place = { x: column + 0.05, y: row + 0.05, width: 0.9, height: 0.9, rx: 0.2, "fill-opacity": strength };
    const name = wells.row_names[row] + String(column + 1).padStart(2, "0");
    return svg(`rect.${value > centre ? "high" : "low"}`, place, svg("title", `${name}: ${brief(value, 4)}`));
  });
  const size = width / 22;
  const text = (x, y, content) => svg("text", { x, y, "font-size": size }, content);
  return svg(
    "svg.plate",
    {
      viewBox: [-1.4 * size, -1.4 * size, width + 1.5 * size, height + 1.5 * size].join(" "),
      role: "img",
      "aria-label": title,
    },
    svg("rect.ground", { width, height, rx: 0.2 }),
    [0, height - 1].map((row) => text(-0.7 * size, row + 0.5 + size / 3, wells.row_names[row])),
    [0, width - 1].map((column) => text(column + 0.5, -0.35 * size, column + 1)),
    cells,
  );
}
