// The page of rerank and annotate.

const CONFIDENT = 0.8;
const RANK_BINS = [
  [2, "2"],
  [3, "3"],
  [5, "4–5"],
  [10, "6–10"],
  [20, "11–20"],
  [50, "21–50"],
  [Infinity, "51+"],
];

function rankingPage(report) {
  const { features } = report;
  features.forEach((feature, place) => (feature.place = place));
  const listed = features.filter((feature) => feature.candidates);
  const scored = features.filter((feature) => feature.leader_rank_before != null);
  const answered = features.filter((feature) => feature.has_answer);
  const table = featureTable(report, scored.length > 0, answered.length > 0);
  const open = (feature) => {
    table.reveal(feature);
    document.getElementById("features").scrollIntoView();
  };
  const link = (feature) =>
    html(
      "a",
      clickable(() => open(feature)),
      feature.feature_id,
    );
  const linked = { ...idColumn("Feature"), show: link };
  return {
    title: report.command === "rerank" ? "Reranked candidates" : "Annotated features",
    tiles: [
      tile("Features", count(features.length), counted(sum(features.map((one) => one.candidates)), "candidate")),
      scored.length > 0 &&
        tile("New leaders", count(scored.filter(hasNewLeader).length), `in ${counted(scored.length, "scored list")}`),
      tile("Confident leaders", count(listed.filter(isConfident).length), `at ${percent(CONFIDENT)} or more`),
      answered.length > 0 && answersTile(answered),
      report.calibration && errorTile(report.calibration.anchors),
    ],
    sections: [
      section("Features", html("div.browser", html("div.card", table.element), table.panel)),
      scored.length > 0 && movesSection(scored, linked),
      answered.length > 0 && answersSection(answered, linked),
      report.calibration && calibrationSection(report.calibration),
    ],
  };
}

function idColumn(title) {
  return { ...textColumn(title, "feature_id"), kind: "id" };
}

function hasNewLeader(feature) {
  return feature.leader_rank_before > 1;
}

function isConfident(feature) {
  return feature.leader_probability >= CONFIDENT;
}

function featureTable({ features, block_features: size, evidence }, hasScores, hasAnswers) {
  const panel = html("div.card.panel");
  const onpick = latest(
    async (feature) => (await block(Math.floor(feature.place / size)))[feature.place % size],
    (feature, details) => put(panel, featurePanel(feature, details, evidence)),
  );
  const leader = (one) => [
    hasNewLeader(one) && html("span.good", { title: `was ${one.leader_rank_before}` }, "▲ "),
    one.leader || html("span.muted", "no candidates"),
  ];
  const columns = [
    idColumn("Id"),
    numberColumn("m/z", "precursor_mz", 3),
    numberColumn("RT", "rt", 2, "Retention time, in minutes"),
    { ...textColumn("Leader", "leader"), show: leader },
    {
      ...numberColumn("Prob.", "leader_probability", 2, "The leader's probability"),
      show: (one) => chance(one.leader_probability),
    },
  ];
  const filters = {
    All: () => true,
    ...(hasScores && { "New leader": hasNewLeader }),
    Confident: isConfident,
    Uncertain: (one) => one.candidates && !isConfident(one),
    ...(hasAnswers && { "Made better": (one) => answerGain(one) > 0, "Made worse": (one) => answerGain(one) < 0 }),
    "No spectrum": (one) => !one.spectra,
    "No candidates": (one) => !one.candidates,
  };
  const words = (one) =>
    [one.feature_id, one.precursor_mz, fixed(one.precursor_mz, 3), fixed(one.precursor_mz, 4), one.words].join(" ");
  const rows = [...features].sort((one, other) => (other.leader_probability ?? -1) - (one.leader_probability ?? -1));
  const table = new PagedTable(rows, columns, { size: 20, words, hint: "Id, m/z, name or formula", filters, onpick });
  return Object.assign(table, { panel });
}

function movesSection(scored, linked) {
  const moved = scored.filter(hasNewLeader).sort((one, other) => other.leader_rank_before - one.leader_rank_before);
  const summary = `The leader changed in ${count(moved.length)} of ${counted(scored.length, "list")}.`;
  if (!moved.length) return section("What moved", html("div.card", html("p", summary)));
  const deepest = extent(moved.flatMap((one) => [one.leader_rank_before, one.former_leader_rank]))[1];
  const binOf = (rank) => RANK_BINS.findIndex(([most]) => rank <= most);
  const bins = RANK_BINS.slice(0, 1 + Math.max(3, binOf(deepest)));
  const series = [
    ["good", "leader_rank_before", -0.38],
    ["bad", "former_leader_rank", 0.02],
  ].map(([tone, key, from]) => {
    const places = moved.filter((one) => one[key] > 1).map((one) => binOf(one[key]));
    return { tone, from, counts: bins.map((_, bin) => places.filter((place) => place === bin).length) };
  });
  const most = Math.max(4, ...series.flatMap((one) => one.counts));
  const x = namedAxis(
    bins.map(([, name]) => name),
    "Rank",
  );
  const chart = new Chart("Ranks that changed", x, { domain: [0, 1.12 * most], label: "Features" });
  for (const { tone, from, counts } of series) {
    counts.forEach((height, at) => {
      chart.column(tone, at + from, at + from + 0.36, height);
      if (height) chart.label(tone, [at + from + 0.18, height], count(height), 4);
    });
  }
  const columns = [
    linked,
    textColumn("New leader", "leader"),
    numberColumn("Rose from", "leader_rank_before", 0),
    numberColumn("Former leader fell to", "former_leader_rank", 0),
  ];
  const key = legend(["good", "Where the new leader was"], ["bad", "Where the former leader is now"]);
  return section(
    "What moved",
    html(
      "div.pair",
      card("Up and down", summary, chart.element, key),
      card(
        "The largest moves",
        "Against the order of the given scores.",
        new PagedTable(moved, columns, { size: 9 }).element,
      ),
    ),
  );
}
