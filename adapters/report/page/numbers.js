// Arithmetic on lists, and numbers as text.

function sum(values) {
  return values.reduce((total, value) => total + value, 0);
}

function mean(values) {
  return values.length ? sum(values) / values.length : null;
}

function quantile(values, share) {
  const sorted = Float64Array.from(values).sort();
  const place = share * (sorted.length - 1);
  return sorted.length ? (sorted[Math.floor(place)] + sorted[Math.ceil(place)]) / 2 : null;
}

function present(values) {
  return values.filter((value) => value != null);
}

// The least and the greatest, moved apart by a share of their distance.
function extent(values, margin = 0) {
  const known = present(values);
  if (!known.length) return [0, 1];
  const [low, high] = [Math.min, Math.max].map((pick) => known.reduce((one, other) => pick(one, other)));
  const room = (high - low) * margin + (high === low ? 1 : 0);
  return [low - room, high + room];
}

function indices(length) {
  return Array.from({ length }, (_, at) => at);
}

// A map from each key to its items.
function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

function count(value) {
  return value.toLocaleString("en", { maximumFractionDigits: 1 });
}

function counted(value, noun, plural = `${noun}s`) {
  return `${count(value)} ${value === 1 ? noun : plural}`;
}

function fixed(value, decimals) {
  return value == null
    ? "–"
    : value
        .toFixed(decimals)
        .replace(/^-(?=[0.]*$)/, "")
        .replace("-", "−");
}

function signed(value, decimals) {
  return (value >= 0.5 * 10 ** -decimals ? "+" : "") + fixed(value, decimals);
}

function brief(value, digits = 3) {
  return value == null ? "–" : String(Number(value.toPrecision(digits))).replace("-", "−");
}

function percent(share) {
  if (share == null) return "–";
  return share > 0 && share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`;
}

// A probability, which is never rounded to a certainty.
function chance(share) {
  return share > 0.99 ? ">99%" : percent(share === 0 ? Number.MIN_VALUE : share);
}

function subscripted(formula) {
  return formula.replace(/\d/g, (digit) => "₀₁₂₃₄₅₆₇₈₉"[digit]);
}

function capitalised(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

function shortened(text, most) {
  return text.length > most ? `${text.slice(0, most - 1)}…` : text;
}
