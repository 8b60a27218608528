// Draws a structure from its coordinates. A bond is 30 units long.

const LABEL_ROOM = 10.5;
const BOND_GAP = 5.5;

function molecule({ points, bonds, rings, labels }, name) {
  const places = points.map(([x, y]) => [x, -y]);
  const neighbours = places.map(() => []);
  for (const [one, other] of bonds) {
    neighbours[one].push(other);
    neighbours[other].push(one);
  }
  const skeleton = { places, neighbours, rings, labelled: new Set(labels.map(([atom]) => atom)) };
  const [[left, right], [top, bottom]] = [0, 1].map((axis) => extent(places.map((place) => place[axis])));
  const [width, height] = [Math.max(right - left + 76, 220), Math.max(bottom - top + 50, 140)];
  const viewBox = [(left + right - width) / 2, (top + bottom - height) / 2, width, height].join(" ");
  return svg(
    "svg.molecule",
    { viewBox, role: "img", "aria-label": `Structure of ${name}` },
    svg("path", { d: bonds.map((bond) => bondPath(skeleton, bond)).join("") }),
    labels.map((label) => atomLabel(skeleton, label)),
  );
}

function bondPath(skeleton, [one, other, order]) {
  const [[x, y], [endX, endY]] = [skeleton.places[one], skeleton.places[other]];
  const length = Math.hypot(endX - x, endY - y) || 1;
  const [alongX, alongY] = [(endX - x) / length, (endY - y) / length];
  const stroke = (aside, inset = 0) => {
    const [start, end] = [one, other].map((atom) => (skeleton.labelled.has(atom) ? LABEL_ROOM : inset));
    const at = (distance) => [x + distance * alongX - aside * alongY, y + distance * alongY + aside * alongX];
    return `M${at(start)}L${at(length - end)}`;
  };
  if (order === 1) return stroke(0);
  if (order === 3) return stroke(0) + stroke(BOND_GAP, 2) + stroke(-BOND_GAP, 2);
  const side = (atom) => (skeleton.places[atom][1] - y) * alongX - (skeleton.places[atom][0] - x) * alongY;
  const inside = innerAtoms(skeleton, one, other);
  if (!inside.length) return stroke(BOND_GAP / 2) + stroke(-BOND_GAP / 2);
  return stroke(0) + stroke((Math.sign(sum(inside.map(side))) || 1) * BOND_GAP, 4);
}

// A double bond's second line lies towards these atoms: its ring, else its neighbours. At a chain's end it is centred.
function innerAtoms({ neighbours, rings }, one, other) {
  const own = rings.filter((ring) => ring.includes(one) && ring.includes(other));
  if (own.length) return own.find((ring) => ring.length === 6) ?? own[0];
  const ends = [neighbours[one], neighbours[other]];
  return ends.some((end) => end.length === 1) ? [] : ends.flat();
}

// The element's symbol is centred on the atom, and its hydrogens go to the side that the bonds leave free.
function atomLabel({ places, neighbours }, [atom, symbol, hydrogens, charge]) {
  const [x, y] = places[atom];
  const [pullX, pullY] = [0, 1].map((axis) => sum(neighbours[atom].map((at) => places[at][axis] - places[atom][axis])));
  const text = (classes, dx, dy, content) => svg(`text.${classes}`, { x: x + dx, y: y + dy + 6.5 }, content);
  const attached = hydrogens ? subscripted(`H${hydrogens > 1 ? hydrogens : ""}`) : "";
  const sign = charge ? `${Math.abs(charge) > 1 ? Math.abs(charge) : ""}${charge > 0 ? "+" : "−"}` : "";
  const reach = 4 + 3 * symbol.length;
  const isStacked = neighbours[atom].length > 1 && Math.abs(pullY) > 1.5 * Math.abs(pullX);
  const [side, dx, dy] = isStacked
    ? ["", 0, pullY > 0 ? -16 : 16]
    : pullX > 4
      ? ["end", -reach, 0]
      : ["start", reach, 0];
  return svg(
    "g",
    { "data-element": symbol },
    text("", 0, 0, symbol),
    attached && text(side, dx, dy, attached),
    sign && text("start", reach - 2, -10, sign),
  );
}
