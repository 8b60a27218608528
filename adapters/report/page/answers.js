// Ranks of known answers, before and after. A standing is [rank, how many share it], and a tie counts as a lottery.

const DEEPEST_RANK = 20;

function chanceWithin(standing, top) {
  return standing ? Math.min(Math.max((top - standing[0] + 1) / standing[1], 0), 1) : 0;
}

function expectedRank(standing) {
  return standing ? standing[0] + (standing[1] - 1) / 2 : null;
}

// How many places the answer rose; null unless it is ranked both before and after.
function answerGain(feature) {
  return feature.answer_before ? expectedRank(feature.answer_before) - expectedRank(feature.answer_after) : null;
}

function foundWithin(answered, key, top) {
  return sum(answered.map((feature) => chanceWithin(feature[key], top)));
}

function answersTile(answered) {
  const [before, after] = ["answer_before", "answer_after"].map((key) => count(foundWithin(answered, key, 1)));
  const value = answered.some((one) => one.answer_before) ? [html("span.muted", `${before} → `), after] : after;
  return tile("Answer ranked first", value, `of ${count(answered.length)} known`);
}

function answersSection(answered, linked) {
  const hasBefore = answered.some((one) => one.answer_before);
  const tops = indices(Math.min(DEEPEST_RANK, Math.max(3, extent(answered.map((one) => one.candidates))[1]))).map(
    (at) => at + 1,
  );
  const y = { domain: [0, 104], label: "Known answers, %" };
  const chart = new Chart("Answers within each rank", namedAxis(tops.map(String), "Within this rank"), y);
  for (const [key, tone] of [hasBefore && ["answer_before", "faint"], ["answer_after", "accent"]].filter(Boolean)) {
    const found = tops.map((top) => foundWithin(answered, key, top));
    const points = found.map((own, at) => [at, (100 * own) / answered.length]);
    chart.line(`thick.${tone}`, points);
    points.forEach((point, at) => chart.dots(tone, [point], `${count(found[at])} within rank ${tops[at]}`));
  }
  const tally = (test) => count(answered.filter((one) => answerGain(one) != null && test(answerGain(one))).length);
  const absent = `${count(answered.filter((one) => !one.answer_after).length)} not among the candidates`;
  const moves = [
    `${tally((gain) => gain > 0)} better`,
    `${tally((gain) => gain === 0)} unchanged`,
    `${tally((gain) => gain < 0)} worse`,
  ];
  const rankColumn = (title, key) => ({
    title,
    kind: "number",
    value: (one) => expectedRank(one[key]),
    show: ({ [key]: standing }) => standing && count(standing[0]) + (standing[1] > 1 ? ` (${standing[1]} tied)` : ""),
  });
  const change = (one) => {
    const gain = answerGain(one);
    if (!one.answer_after) return html("span.muted", "not listed");
    return gain ? html(`span.${gain > 0 ? "good" : "bad"}`, `${gain > 0 ? "▲" : "▼"} ${count(Math.abs(gain))}`) : null;
  };
  const columns = [
    linked,
    textColumn("Leader", "leader"),
    rankColumn("Before", "answer_before"),
    rankColumn("After", "answer_after"),
    { title: "Change", kind: "number", value: answerGain, show: change },
  ];
  const lost = (one) => expectedRank(one.answer_after) ?? Number.MAX_VALUE;
  const worstFirst = [...answered].sort(
    (one, other) => Math.min(answerGain(one), 0) - Math.min(answerGain(other), 0) || lost(other) - lost(one),
  );
  return section(
    "Known answers",
    html(
      "div.pair",
      card(
        "How often the answer is near the top",
        "An answer that ties with others counts by its chance in a draw.",
        chart.element,
        legend(hasBefore && ["faint", "By the given score"], ["accent", "By elute"]),
      ),
      card(
        "Each answer, those made worse first",
        `${[...(hasBefore ? moves : []), absent].join(", ")}.`,
        new PagedTable(worstFirst, columns, { size: 9 }).element,
      ),
    ),
  );
}
