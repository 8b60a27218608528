// The page of batch-effects.

const MOST_DOTS = 6000;

function batchesPage(report) {
  const { readouts, confounded } = report;
  readouts.forEach((readout, place) => (readout.place = place));
  const panel = html("div.panel");
  const onpick = latest(
    (readout) => (readout.place < report.drawn ? Promise.all([block(0), block(1 + readout.place)]) : null),
    (readout, details) => {
      const absent = `Only the ${count(report.drawn)} most affected read-outs are drawn.`;
      put(panel, details ? readoutCards(report, readout, ...details) : html("div.card", html("p.muted.empty", absent)));
    },
  );
  const isSingle = readouts.length === 1;
  if (isSingle) onpick(readouts[0]);
  const removed = [...new Set(readouts.flatMap((one) => one.removed))];
  const average = (key) => mean(present(readouts.map((one) => one[key])));
  return {
    title: "Batch and plate effects",
    tiles: [
      tile("Rows learnt from", count(report.rows), counted(readouts.length, "read-out")),
      tile(
        "Artefacts removed",
        removed.length ? count(removed.length) : "None",
        removed.join(", ") || "the values are unchanged",
      ),
      tile(
        "Their share of the variance",
        percent(average("removed_share")),
        isSingle ? readouts[0].name : "mean over the read-outs",
      ),
      report.classes.length > 0 &&
        tile("Quadratic kappa", fixed(average("kappa"), 3), "each row predicted from the others"),
      confounded.length > 0 &&
        tile(
          "Confounded",
          html("span.bad", count(confounded.length)),
          confounded.map((pair) => pair.join(" with ")).join("; "),
        ),
    ],
    sections: [
      !isSingle && section("Read-outs", html("div.card", readoutTable(readouts, onpick))),
      section("Artefacts", panel),
    ],
  };
}

function readoutTable(readouts, onpick) {
  const columns = [
    textColumn("Read-out", "name"),
    { title: "Artefacts removed", kind: "text", value: (one) => one.removed.join(", ") || "none" },
    {
      title: "Their share of the variance",
      kind: "bar",
      value: (one) => one.removed_share,
      show: (one) => meter(one.removed_share),
    },
  ];
  return new PagedTable(readouts, columns, { size: 6, words: (one) => one.name, hint: "Search the read-outs", onpick })
    .element;
}

function readoutCards({ classes, is_log: isLog }, { name }, design, values) {
  const isOrdinal = classes.length > 0;
  const label = isOrdinal ? `${name}, class from 0` : isLog ? `ln ${name}` : name;
  const [kind, groups] = design.batches ? ["Batch", design.batches] : ["Plate", design.plates];
  return [
    html(
      "div.pair",
      card(`What ${name} varies with`, "Shares of the variance.", varianceShares(values.sources)),
      groups?.names.length > 1 && groupsCard(kind, groups, values, label),
    ),
    design.order && driftCards(design, values, label, isOrdinal),
    design.wells && platesCard(design, values, label, isOrdinal),
    html(
      "div.pair",
      values.offsets.map((one) => offsetsCard(one, isOrdinal ? "Offset, latent scale" : `Offset in ${label}`)),
    ),
  ];
}

function varianceShares(sources) {
  const tone = (one) =>
    one.is_artefact ? (one.is_found ? "bad" : "faint") : one.name === "noise" ? "faint" : "accent";
  const share = (one) =>
    one.is_artefact && !one.is_found ? html("span.muted", "not found") : meter(one.share, percent, tone(one));
  const ordered = [...sources].sort((one, other) => other.is_artefact - one.is_artefact);
  return [
    html("div.shares", facts(ordered.map((one) => [one.name, share(one)]))),
    legend(["bad", "Artefact, removed"], ["accent", "Real, kept"], ["faint", "Noise"]),
  ];
}

// The values that each code has; rows with the code -1 or without a value are left out.
function grouped(codes, values, size) {
  const groups = indices(size).map(() => []);
  codes.forEach((code, row) => values[row] != null && groups[code]?.push(values[row]));
  return groups;
}

function groupsCard(kind, { names, codes }, values, label) {
  const [before, after] = [values.before, values.after].map((own) => grouped(codes, own, names.length).map(mean));
  const y = { domain: extent([...before, ...after], 0.15), label };
  const chart = new Chart(`${kind} means`, namedAxis(names, kind), y, { height: 240 });
  const size = names.length > 60 ? "small" : "";
  const filled = indices(names.length).filter((at) => before[at] != null);
  chart.lines(
    "grid",
    filled.map((at) => [
      [at, before[at]],
      [at, after[at]],
    ]),
  );
  for (const [tone, means] of [
    ["faint", before],
    ["accent", after],
  ]) {
    for (const at of filled) chart.dots(`${tone}.${size}`, [[at, means[at]]], `${names[at]}: ${brief(means[at], 5)}`);
  }
  return card(`${kind} means`, null, chart.element, legend(["faint", "Measured"], ["accent", "Corrected"]));
}

// Where each row stands in the run. Batches that each count their injections anew are laid end to end.
function runPlaces({ order, batches }) {
  const spans = batches
    ? grouped(batches.codes, order, batches.names.length).map((own) => own.length && extent(own))
    : [];
  const byStart = spans.filter(Boolean).sort((one, other) => one[0] - other[0]);
  if (!byStart.some((span, at) => at && span[0] < byStart[at - 1][1]))
    return { places: order, label: "Injection order" };
  let end = 0;
  const shifts = spans.map((span) => span && (end += span[1] - span[0] + 1) - span[1]);
  const places = order.map((own, row) =>
    own == null || batches.codes[row] < 0 ? null : own + shifts[batches.codes[row]],
  );
  return { places, label: "Injections, batch after batch" };
}

function driftCards(design, values, label, isOrdinal) {
  const { places, label: along } = runPlaces(design);
  const all = indices(places.length).filter((row) => places[row] != null && values.before[row] != null);
  const every = Math.ceil(all.length / MOST_DOTS);
  const rows = all.sort((one, other) => places[one] - places[other]).filter((_, at) => at % every === 0);
  const batchOf = (row) => design.batches?.codes[row] ?? 0;
  const x = {
    domain: extent(
      rows.map((row) => places[row]),
      0.02,
    ),
    label: along,
  };
  const y = {
    domain: extent(
      rows.flatMap((row) => [values.before[row], values.after[row]]),
      0.05,
    ),
    label,
  };
  const centre = mean(rows.map((row) => values.after[row]));
  const batches = [...groupBy(rows, batchOf).values()];
  const drawn = (title, key, hasArtefact) => {
    const chart = new Chart(title, x, y);
    batches.forEach((own, at) =>
      chart.dots(
        `small.${at % 2 ? "faint" : "accent"}`,
        own.map((row) => [places[row], values[key][row]]),
      ),
    );
    if (hasArtefact)
      chart.lines(
        "thick.bad",
        batches.map((own) => own.map((row) => [places[row], centre + values.artefact[row]])),
      );
    const thinned = every > 1 ? `One row in ${every} is drawn.` : null;
    const shades = batches.length > 1 && ["accent", "Batches alternate in colour"];
    return card(title, thinned, chart.element, legend(shades, hasArtefact && ["bad", "The artefact, about the mean"]));
  };
  return html(
    "div.pair",
    drawn("Over the run, measured", "before", !isOrdinal),
    drawn("Over the run, corrected", "after", false),
  );
}

function offsetsCard({ source, levels, offset, error }, label) {
  const ends = levels.map((_, at) => [-1.645, 1.645].map((z) => [at, offset[at] + z * error[at]]));
  const y = { domain: extent([0, ...ends.flat().map(([, end]) => end)], 0.1), label };
  const chart = new Chart(`Offsets of ${source}`, namedAxis(levels, capitalised(source)), y, { height: 220 });
  chart.line("faint", [
    [-0.5, 0],
    [levels.length, 0],
  ]);
  chart.lines("interval.bad", ends);
  levels.forEach((level, at) => {
    const tip = `${level}: ${brief(offset[at])} ± ${brief(error[at], 2)}`;
    chart.dots(`bad.${levels.length > 60 ? "small" : ""}`, [[at, offset[at]]], tip);
  });
  return card(`Offsets by ${source}`, "With 90% intervals.", chart.element);
}
