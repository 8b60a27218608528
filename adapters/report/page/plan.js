// The page of plan.

const MOST_LANES = 60;

function planPage({ methods, compounds, drawn }) {
  const panel = html("div.panel");
  const onpick = latest(
    (row) => (row.rank <= drawn ? block(row.rank - 1) : null),
    (row, details) => {
      const absent = `Only the best ${drawn} methods are drawn; --peaks writes the peaks of all.`;
      put(panel, details ? chromatogramCards(row, details) : html("div.card", html("p.muted.empty", absent)));
    },
  );
  const resolved = (row) => {
    const track = bar("interval.accent", row.resolved_high / compounds, row.resolved_low / compounds);
    track.append(html("i.predicted", { style: { left: `${(100 * row.resolved) / compounds}%` } }));
    return html(
      "span.meter",
      { title: `90% interval: ${row.resolved_low}–${row.resolved_high}` },
      track,
      html("span", fixed(row.resolved, 1)),
    );
  };
  const columns = [
    numberColumn("Rank", "rank", 0),
    textColumn("Column", "column"),
    numberColumn("pH", "ph", 1),
    textColumn("Gradient", "gradient"),
    {
      title: `Resolved of ${count(compounds)}, with 90% interval`,
      kind: "bar",
      value: (row) => row.resolved,
      show: resolved,
    },
    numberColumn("Last peak, min", "last_peak", 1),
  ];
  const words = (row) => `${row.column} ph ${fixed(row.ph, 1)} ${row.gradient}`;
  const table = new PagedTable(methods, columns, { size: 8, words, hint: "Column, pH or gradient", onpick });
  const [best] = methods;
  const rivals = methods.slice(1).filter((row) => row.resolved >= best.resolved_low).length;
  return {
    title: "Separation plan",
    tiles: [
      tile("Compounds", count(compounds), `on ${counted(methods.length, "method")}`),
      tile("Best method resolves", fixed(best.resolved, 1), `90% interval: ${best.resolved_low}–${best.resolved_high}`),
      tile("Its last peak", `${fixed(best.last_peak, 1)} min`, `pH ${fixed(best.ph, 1)}, gradient ${best.gradient}`),
      tile("Close rivals", count(rivals), "expected within the best one's interval"),
    ],
    sections: [section("Methods", html("div.card", table.element)), section("Chromatogram", panel)],
  };
}

function chromatogramCards(row, { method, peaks }) {
  const timed = peaks.filter((one) => one.rt_pred != null).sort((one, other) => one.rt_pred - other.rt_pred);
  const x = { domain: [0, 1.02 * Math.max(method.programme.at(-1)[0], timed.at(-1).rt_pred)], label: "Time, min" };
  const columns = [
    textColumn("Compound", "name"),
    numberColumn("Time, min", "rt_pred", 2),
    intervalColumn(),
    {
      title: "Chance resolved",
      kind: "bar",
      value: (one) => one.chance_resolved,
      show: (one) => meter(one.chance_resolved, chance),
    },
    textColumn("Status", "status"),
  ];
  const rows = [...timed, ...peaks.filter((one) => one.rt_pred == null)];
  const table = new PagedTable(rows, columns, { size: 10, words: (one) => one.name, hint: "Search the compounds" });
  const key = legend(
    ["accent", "More likely resolved than not"],
    ["bad", "Likely to overlap, or not retained"],
    ["faint", `${strongSolvent(method)} at the pump`],
  );
  return [
    card(
      `${row.rank}. ${row.column}, pH ${fixed(row.ph, 1)}, gradient ${row.gradient}`,
      "Each peak stands at its likeliest time, and all have one height. Times are far less certain than peaks are wide.",
      chromatogram(method, timed, x),
      timed.length <= MOST_LANES && lanes(timed, x),
      key,
    ),
    html("div.pair", html("div.card", table.element), methodCard(method, 600)),
  ];
}

function peakTone(peak) {
  return peak.chance_resolved >= 0.5 ? "accent" : "bad";
}

function chromatogram(method, peaks, x) {
  const y = { domain: [0, 104], label: `${strongSolvent(method)}, %` };
  const chart = new Chart("Predicted chromatogram", x, y, { width: 1240, height: 240 });
  chart.line(
    "dashed.faint",
    method.programme.map(([minutes, share]) => [minutes, 100 * share]),
  );
  for (const peak of peaks) {
    const sigmas = indices(25).map((step) => (step - 12) / 3);
    const outline = sigmas.map((z) => [peak.rt_pred + z * peak.peak_sigma, 72 * Math.exp((-z * z) / 2)]);
    chart.area(`outlined.${peakTone(peak)}`, outline, `${peak.name}: ${fixed(peak.rt_pred, 2)} min`);
    [6, 19, 32, 45].some((rise) => chart.label(peakTone(peak), [peak.rt_pred, 72], shortened(peak.name, 20), rise));
  }
  return chart.element;
}

// A line for each compound, with the 90% interval of its time.
function lanes(peaks, x) {
  const y = { domain: [peaks.length, -1], ticks: [], label: "90% intervals" };
  const chart = new Chart("Intervals of the times", x, y, { width: 1240, height: 90 + 17 * peaks.length });
  for (const [lane, peak] of peaks.entries()) {
    const name = shortened(peak.name, 40);
    const isLate = chart.x(peak.rt_high) > chart.right - 7 * name.length;
    chart.line(`interval.${peakTone(peak)}`, [
      [peak.rt_low, lane],
      [peak.rt_high, lane],
    ]);
    chart.dots(peakTone(peak), [[peak.rt_pred, lane]], `${chance(peak.chance_resolved)} chance that it is resolved`);
    const place = { x: isLate ? chart.x(peak.rt_low) - 8 : chart.x(peak.rt_high) + 8, y: chart.y(lane) + 4 };
    chart.element.append(svg(`text.${isLate ? "end" : "start"}`, place, name));
  }
  return chart.element;
}
