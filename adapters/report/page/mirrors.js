// A measured spectrum above a predicted one.

function peaksOf(spectrum) {
  return spectrum.mz.map((mz, at) => ({
    mz,
    height: spectrum.height[at],
    formula: spectrum.formula && subscripted(spectrum.formula[at]),
    explains: spectrum.explains?.[at],
  }));
}

function mirrorPlot(measuredSpectrum, predictedSpectrum) {
  const [measured, predicted] = [peaksOf(measuredSpectrum), peaksOf(predictedSpectrum)];
  for (const peak of predicted.filter((one) => one.explains >= 0)) measured[peak.explains].formula = peak.formula;
  const ticks = [-1, -0.25, 0, 0.25, 1].map((share) => [
    Math.sign(share) * Math.abs(share) ** 0.5,
    percent(Math.abs(share)),
  ]);
  const chart = new Chart(
    "Mirror plot",
    {
      domain: extent(
        [...measured, ...predicted].map((peak) => peak.mz),
        0.07,
      ),
      label: "m/z",
    },
    { domain: [-1.2, 1.2], ticks, label: "Intensity, on a square-root scale" },
    { width: 820, height: 280 },
  );
  const half = (peaks, direction, toneOf, rise) => {
    for (const peak of [...peaks].sort((one, other) => other.height - one.height)) {
      const top = [peak.mz, direction * Math.sqrt(peak.height)];
      const tip = `m/z ${fixed(peak.mz, 4)}, ${percent(peak.height)}, ${peak.formula ?? "unexplained"}`;
      chart.line(`peak.${toneOf(peak)}`, [[peak.mz, 0], top], tip);
      if (peak.height >= 0.04) chart.label(toneOf(peak), top, peak.formula ?? fixed(peak.mz, 4), rise);
    }
  };
  half(measured, 1, (peak) => (peak.formula ? "ink" : "bad"), 5);
  half(predicted, -1, (peak) => (peak.explains >= 0 ? "accent" : "faint"), -13);
  const explained = measured.filter((peak) => peak.formula);
  const [part, whole] = [explained, measured].map((peaks) => sum(peaks.map((peak) => peak.height)));
  return [
    chart.element,
    legend(
      [
        "ink",
        `Measured and explained: ${explained.length} of ${measured.length} peaks, ${percent(part / whole)} of the signal`,
      ],
      ["bad", "Unexplained"],
      ["accent", "Predicted and seen"],
      ["faint", "Predicted only"],
    ),
  ];
}
