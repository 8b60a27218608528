// A measured spectrum above a predicted one.

const LEAST_LABELLED_HEIGHT = 0.04; // of the tallest peak in view
const LEAST_DRAWN_HEIGHT = 0.001;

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
  const frame = html("div");
  const draw = (domain = extent([...measuredSpectrum.mz, ...predictedSpectrum.mz], 0.07)) => {
    const chart = mirrorChart(measured, predicted, domain);
    chart.onDrag(draw);
    put(frame, chart.element);
  };
  draw();
  const explained = measured.filter((peak) => peak.formula);
  const [part, whole] = [explained, measured].map((peaks) => sum(peaks.map((peak) => peak.height)));
  const tally = `${explained.length} of ${measured.length} peaks, ${percent(part / whole)} of the signal`;
  const key = legend(
    ["ink", `Measured and explained: ${tally}`],
    ["bad", "Unexplained"],
    ["accent", "Predicted and seen"],
    ["faint", "Predicted only"],
  );
  return [frame, key];
}

function mirrorChart(measured, predicted, domain) {
  const ticks = [-1, -0.5, 0, 0.5, 1].map((root) => [root, percent(root ** 2)]);
  const x = { domain, label: "m/z (drag to zoom in, click to zoom out)" };
  const y = { domain: [-1.2, 1.2], ticks, label: "Intensity, on a square-root scale" };
  const chart = new Chart("Mirror plot", x, y, { width: 820, height: 280 });
  const half = (peaks, direction, toneOf, rise) => {
    const inView = peaks.filter(({ mz }) => domain[0] <= mz && mz <= domain[1]);
    for (const peak of inView.sort((one, other) => other.height - one.height)) {
      const top = [peak.mz, direction * Math.sqrt(Math.max(peak.height, LEAST_DRAWN_HEIGHT))];
      const tip = `m/z ${fixed(peak.mz, 4)}, ${percent(peak.height)}, ${peak.formula ?? "unexplained"}`;
      chart.line(`peak.${toneOf(peak)}`, [[peak.mz, 0], top], tip);
      if (peak.height >= LEAST_LABELLED_HEIGHT * inView[0].height) {
        chart.label(toneOf(peak), top, peak.formula ?? fixed(peak.mz, 4), rise);
      }
    }
  };
  half(measured, 1, (peak) => (peak.formula ? "ink" : "bad"), 5);
  half(predicted, -1, (peak) => (peak.explains >= 0 ? "accent" : "faint"), -13);
  return chart;
}
