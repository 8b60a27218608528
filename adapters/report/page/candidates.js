// One feature's leading candidates, side by side.

const TITLES = new Map([
  ["score", "Given score"],
  ["mass_error_ppm", "Mass error, ppm"],
]);
const EVIDENCE_REACH = 5; // bars stop here, so that one hopeless candidate does not shrink the others'

function featurePanel(feature, { measured, candidates }, evidence) {
  const heading = html(
    "div.heading",
    html("h3", `Feature ${feature.feature_id}`),
    html("span.muted", featureFacts(feature).join("  ·  ")),
    candidates.length > 0 && html("button", { onclick: () => enlarge(candidates) }, "Enlarge"),
  );
  const status = feature.status !== "ok" && html("p.remark", feature.status);
  if (!candidates.length) return [heading, status];
  const spectrum = html("div.spectrum");
  const choose = (chosen) => {
    for (const cell of table.querySelectorAll("[data-place]")) {
      cell.classList.toggle("chosen", Number(cell.dataset.place) === chosen);
    }
    const { predicted, name, formula, text } = candidates[chosen];
    put(
      spectrum,
      html("div.heading", html("h4", name || subscripted(formula)), html("code.muted", { title: text }, text)),
      predicted ? mirrorPlot(measured, predicted) : html("p.muted.empty", "No spectrum was scored for this candidate."),
    );
  };
  const lines = comparison(feature, candidates, evidence).map(([title, show, help], line) => {
    const cell = (one, place) =>
      html("td", { ...clickable(() => choose(place)), tabindex: line ? null : 0, "data-place": place }, show(one));
    return html("tr", html("th", { title: help }, title), candidates.map(cell));
  });
  const [minWidth, maxWidth] = [118, 240].map((each) => `${114 + each * candidates.length}px`);
  const table = html("table.comparison", { style: { minWidth, maxWidth } }, lines);
  choose(0);
  return [heading, status, html("div.scrolls", table), spectrum];
}

function enlarge(candidates) {
  const figures = candidates.map((one) =>
    html("div", standing(one), structure(one), identity(one), html("code", one.text)),
  );
  const close = html("button", { onclick: () => dialog.close() }, "Close");
  const dialog = html(
    "dialog.card",
    { onclose: () => dialog.remove() },
    html("div.heading", close),
    html("div.pair", figures),
  );
  document.body.append(dialog);
  dialog.showModal();
}

function structure(one) {
  return one.drawing ? molecule(one.drawing, one.name || one.formula) : html("p.muted.empty", "No structure");
}

function featureFacts(feature) {
  return [
    feature.precursor_mz != null && `m/z ${fixed(feature.precursor_mz, 4)}`,
    feature.rt != null && `${fixed(feature.rt, 2)} min`,
    counted(feature.candidates, "candidate"),
    feature.candidates && `${chance(feature.none_probability)} chance that none is right`,
  ].filter(Boolean);
}

// The lines of the table, each as [title, cell of a candidate, help].
function comparison(feature, candidates, evidence) {
  const further = Object.keys(candidates[0].further ?? {}).filter((name) =>
    candidates.some((one) => (one.further[name] ?? "") !== ""),
  );
  const remark = (one) => (one.status === "ok" || one.status === feature.status ? "" : one.status);
  return [
    ["", standing],
    ["", structure],
    ["", identity],
    ["Probability", (one) => meter(one.probability, chance)],
    ...evidence
      .filter((kind) => candidates.some((one) => one[`evidence_${kind}`] != null))
      .map((kind) => [
        titleOf(kind),
        (one) => evidenceBar(one, kind),
        "What this adds to the candidate's log odds; 0 is neutral.",
      ]),
    further.includes("rt_pred") && [
      "Time, min",
      timeBars(feature.rt, candidates),
      "The predicted time with its 90% interval. The upright line is the measured time.",
    ],
    ...further
      .filter((name) => !["rt_pred", "rt_low", "rt_high"].includes(name))
      .map((name) => [titleOf(name), (one) => html("div.number", plain(one.further[name]))]),
    candidates.some(remark) && ["Status", (one) => html("div.remark", remark(one))],
  ].filter(Boolean);
}

function titleOf(name) {
  return TITLES.get(name) ?? capitalised(name.replaceAll("_", " "));
}

function plain(value) {
  return typeof value === "number" ? brief(value, 4) : String(value ?? "–");
}

function movement(before, after) {
  if (before == null || before === after) return null;
  return html(`span.${before > after ? "good" : "bad"}`, `${before > after ? "▲" : "▼"} was ${count(before)}`);
}

function standing(one) {
  const answer = one.is_answer && html("span.badge", "answer");
  return html("div.standing", html("b", count(one.rank)), movement(one.rank_before, one.rank), answer);
}

function identity(one) {
  const twins = one.twins > 1 && html("span", { title: "Stereoisomers, tautomers or repeats" }, ` · ${one.twins} rows`);
  const adduct = one.adduct.replace(/(?<=])[+-]$/, (sign) => (sign === "+" ? "⁺" : "⁻"));
  return [
    html("div.name", { title: one.name || one.text }, one.name || one.text),
    html("div.muted", `${subscripted(one.formula)} ${adduct}`, twins),
  ];
}

function evidenceBar(one, kind) {
  const part = one[`evidence_${kind}`];
  const title = kind === "score" && one.given_score != null ? `The score as given: ${one.given_score}` : null;
  const length = Math.min(Math.max((part ?? 0) / EVIDENCE_REACH, -1), 1);
  const track = bar(part > 0 ? "good" : "bad", 0.5 + length / 2, 0.5);
  return html("span.meter.centred", { title }, track, html("span", signed(part, Math.abs(part) < 100 ? 1 : 0)));
}

function timeBars(measuredMin, candidates) {
  const [low, high] = extent(
    [measuredMin, ...candidates.flatMap(({ further }) => [further.rt_low, further.rt_high])],
    0.04,
  );
  const share = (minutes) => (minutes - low) / (high - low);
  const mark = (kind, minutes) => html(`i.${kind}`, { style: { left: `${100 * share(minutes)}%` } });
  return ({ further: { rt_pred, rt_low, rt_high } }) => {
    if (rt_pred == null) return html("div.number", "–");
    const track = bar("interval.accent", share(rt_high), share(rt_low));
    track.append(mark("predicted", rt_pred), measuredMin == null ? "" : mark("measured", measuredMin));
    const title = `90% interval: ${fixed(rt_low, 2)}–${fixed(rt_high, 2)} min`;
    return html("span.meter", { title }, track, html("span", fixed(rt_pred, 2)));
  };
}
