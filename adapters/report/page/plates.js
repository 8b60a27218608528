// Heat maps of plates: as measured, the artefact, and as corrected.

const PLATES_ABREAST = 4;
const LAYERS = { before: "Measured", artefact: "Artefact", after: "Corrected" };

function platesCard({ plates, wells }, values, label, isOrdinal) {
  const placed = indices(wells.row.length).filter((row) => wells.row[row] >= 0 && values.before[row] != null);
  const byPlate = [...groupBy(placed, (row) => plates?.codes[row] ?? -1)].sort(([one], [other]) => one - other);
  const sheets = byPlate.map(([code, rows]) =>
    sheet(code < 0 ? "Unnamed plate" : `Plate ${plates.names[code]}`, rows, wells, values),
  );
  const overall = sheets.length > 1 ? [sheet("Mean of all plates", placed, wells, values)] : [];
  const [overallScales, scales] = [overall, sheets].map(colourScales);
  const body = html("div");
  const draw = (start) => {
    const shown = sheets.slice(start, start + PLATES_ABREAST);
    const grid = html(
      "div.plates",
      [html("div"), Object.values(LAYERS).map((title) => html("b", title))],
      overall.length > 0 && sheetColumns(overall, overallScales, wells),
      sheetColumns(shown, scales, wells),
    );
    const widths = (some) => (some.length ? `repeat(${some.length}, minmax(140px, 320px)) auto` : "");
    grid.style.gridTemplateColumns = `auto ${widths(overall)} ${widths(shown)}`;
    put(
      body,
      html("div.scrolls", grid),
      sheets.length > PLATES_ABREAST && pager(start, PLATES_ABREAST, sheets.length, draw),
    );
  };
  draw(0);
  const options = sheets.map((one) => html("option", one.name));
  const jump = html(
    "select",
    { "aria-label": "Go to a plate", oninput: (event) => draw(event.target.selectedIndex) },
    options,
  );
  const latent = isOrdinal ? " The artefact is on the latent scale." : "";
  return card(
    "Plates",
    `${label}, well by well.${latent}`,
    sheets.length > PLATES_ABREAST && html("div.tools", jump),
    body,
  );
}

// These rows on one plate: for each layer, the mean in each filled well.
function sheet(name, rows, wells, values) {
  const byWell = groupBy(rows, (row) => wells.row[row] * wells.columns + wells.column[row]);
  const means = (key) => [...byWell.values()].map((own) => mean(own.map((row) => values[key][row])));
  return {
    name,
    filled: [...byWell.keys()],
    before: means("before"),
    artefact: means("artefact"),
    after: means("after"),
  };
}

// Measured and corrected share a scale. A few extreme wells should not bleach the rest.
function colourScales(sheets) {
  const scale = (key) => {
    const all = sheets.flatMap((one) => one[key]);
    const [high, centre, low] = [quantile(all, 0.995), mean(all), quantile(all, 0.005)];
    return { high, centre, low, reach: Math.max(high - centre, centre - low) };
  };
  const measured = scale("before");
  return { before: measured, artefact: scale("artefact"), after: measured };
}

// The cells of the grid, column by column: the sheets, and then their keys.
function sheetColumns(sheets, scales, wells) {
  const keys = Object.keys(LAYERS);
  return [
    sheets.map((one) => [
      html("h4", { title: one.name }, one.name),
      keys.map((key) => heatMap(one, key, scales[key], wells)),
    ]),
    [html("div"), keys.map((key) => colourKey(scales[key]))],
  ];
}

// It shows only the part of the scale that the values cover.
function colourKey({ high, centre, low, reach }) {
  if (!(high > low)) return html("div.muted", brief(centre));
  const decimals = Math.min(Math.max(1 - Math.floor(Math.log10(high - low)), 0), 12);
  const style = {
    backgroundSize: `100% ${(200 * reach) / (high - low)}%`,
    backgroundPosition: high - centre > centre - low ? "top" : "bottom",
  };
  const labels = [high, (high + low) / 2, low].map((value) => html("span", fixed(value, decimals)));
  return html("div.colours", html("i", { style }), html("div", labels));
}

function heatMap(own, key, { centre, reach }, { row_names: rowNames, columns: width }) {
  const cells = own.filled.map((well, at) => {
    const [row, column, value] = [Math.floor(well / width), well % width, own[key][at]];
    const strength = Math.min(Math.abs(value - centre) / reach, 1) || 0;
    const place = {
      x: column + 0.08,
      y: row + 0.08,
      width: 0.84,
      height: 0.84,
      rx: 0.2,
      "fill-opacity": strength.toFixed(2),
    };
    const name = rowNames[row] + String(column + 1).padStart(2, "0");
    return svg(`rect.${value > centre ? "bad" : "accent"}`, place, svg("title", `${name}: ${brief(value, 4)}`));
  });
  const [height, size] = [rowNames.length, width / 20];
  const text = (x, y, content) => svg("text", { x, y, "font-size": size }, content);
  const viewBox = [-1.4 * size, -1.4 * size, width + 1.6 * size, height + 1.6 * size].join(" ");
  return svg(
    "svg.plate",
    { viewBox, role: "img", "aria-label": `${LAYERS[key]}: ${own.name}` },
    [0, height - 1].map((row) => text(-0.7 * size, row + 0.5 + size / 3, rowNames[row])),
    [0, width - 1].map((column) => text(column + 0.5, -0.35 * size, column + 1)),
    cells,
  );
}
