// The calibration's figures, and the page of calibrate.

function calibrationPage({ calibration }) {
  const { anchors } = calibration;
  const inside = anchors.filter((one) => one.rt_low <= one.rt && one.rt <= one.rt_high).length;
  const times = anchors.map((one) => one.rt);
  const [first, last] = [0, 1].map((share) => fixed(quantile(times, share), 2));
  const distrusted = anchors.filter((one) => one.distrusted).length;
  return {
    title: "Retention calibration",
    tiles: [
      tile("Anchors", count(anchors.length), `from ${first} to ${last} min`),
      errorTile(anchors),
      tile("Inside their intervals", percent(inside / anchors.length), "about 90% should be"),
      tile("Distrusted", count(distrusted), distrusted ? "left almost out of the fit" : "every time is plausible"),
    ],
    sections: [calibrationSection(calibration)],
  };
}

function leftOutError(anchor) {
  return anchor.rt_left_out == null ? null : anchor.rt - anchor.rt_left_out;
}

function errorTile(anchors) {
  const median = quantile(present(anchors.map(leftOutError)).map(Math.abs), 0.5);
  return tile(
    "Retention error",
    `${fixed(median, 2)} min`,
    `median of ${counted(anchors.length, "anchor")}, each left out`,
  );
}

function calibrationSection({ anchors, curve }) {
  const byTrust = [...anchors].sort((one, other) => other.distrusted - one.distrusted || one.rt - other.rt);
  const columns = [
    {
      ...textColumn("Anchor", "name"),
      show: (one) => [one.distrusted && html("span.badge.bad", "distrusted"), one.name],
    },
    textColumn("Structure", "structure"),
    "batch" in anchors[0] && textColumn("Batch", "batch"),
    numberColumn("Measured, min", "rt", 2),
    numberColumn("Predicted", "rt_left_out", 2, "By the other anchors"),
    intervalColumn(),
    { title: "Error", kind: "number", value: leftOutError, show: (one) => signed(leftOutError(one), 2) },
    { title: "Trust", kind: "bar", value: (one) => one.trust, show: (one) => meter(one.trust, chance) },
  ].filter(Boolean);
  const table = new PagedTable(byTrust, columns, { size: 10, words: (one) => one.name, hint: "Search the anchors" });
  const key = (band) => legend(["accent", "Trusted"], ["bad", "Distrusted"], ["accent.pale", band]);
  return section(
    "Calibration",
    html(
      "div.pair",
      card(
        "From order to minutes",
        "The curve is that of a typical structure.",
        curveChart(byTrust, curve),
        key("90% interval"),
      ),
      card(
        "Each anchor, left out",
        "Its error when the others predict it.",
        errorChart(byTrust),
        key("Its 90% interval"),
      ),
    ),
    html("div.card", table.element),
  );
}

function markAnchors(chart, anchors, pointOf) {
  for (const one of anchors) {
    const tip = `${one.name}: measured ${fixed(one.rt, 2)} min, predicted ${fixed(one.rt_left_out, 2)}`;
    chart.dots(`${one.distrusted ? "bad" : "accent"}.${anchors.length > 150 ? "small" : ""}`, [pointOf(one)], tip);
  }
  for (const one of anchors.filter((each) => each.distrusted).slice(0, 12)) {
    chart.label("bad", pointOf(one), shortened(one.name, 24), 9);
  }
}

function curveChart(anchors, curve) {
  const minutes = (one) => one.rt_corrected ?? one.rt;
  const latest = extent([...anchors.map(minutes), ...curve.map((one) => one.rt_pred)])[1];
  const chart = new Chart(
    "Calibration curve",
    { domain: extent(curve.map((one) => one.roi)), label: "Retention order index" },
    { domain: [0, 1.1 * latest], label: "Retention time, min" },
  );
  const along = (key) => curve.filter((one) => one[key] != null).map((one) => [one.roi, one[key]]);
  chart.area("accent", [...along("rt_low"), ...along("rt_high").reverse()]);
  chart.line("accent", along("rt_pred"));
  markAnchors(chart, anchors, (one) => [one.roi, minutes(one)]);
  return chart.element;
}

function errorChart(all) {
  const anchors = all.filter((one) => one.rt_left_out != null);
  const ends = (one) => [one.rt_low, one.rt_high].map((end) => [one.rt, end - one.rt_left_out]);
  const x = {
    domain: extent(
      anchors.map((one) => one.rt),
      0.05,
    ),
    label: "Measured time, min",
  };
  const errors = anchors.flatMap((one) => [leftOutError(one), ...ends(one).map(([, y]) => y)]);
  const chart = new Chart("Left-out errors", x, { domain: extent(errors, 0.1), label: "Measured − predicted, min" });
  chart.lines("interval.accent", anchors.map(ends));
  chart.line(
    "faint",
    x.domain.map((minutes) => [minutes, 0]),
  );
  markAnchors(chart, anchors, (one) => [one.rt, leftOutError(one)]);
  return chart.element;
}
