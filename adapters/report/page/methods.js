// An LC method in words, and its gradient.

function strongSolvent(method) {
  return method.mode === "HILIC" ? "Water" : "Organic solvent";
}

function methodFacts(method) {
  const [length, diameter, particle] = method.size;
  return facts([
    ["Column", `${method.column || "typical"} (${method.mode})`],
    ["Size", `${brief(length)} × ${brief(diameter)} mm, ${brief(particle)} µm`],
    ...method.eluents.map((recipe, at) => [`Eluent ${"ABCD"[at]}`, recipe]),
    ["Conditions", `pH ${fixed(method.ph, 1)}, ${brief(method.temperature_c)} °C, ${brief(method.flow_ml_min)} mL/min`],
    ["Dead time", `${fixed(method.dead_time_min, 2)} min`],
  ]);
}

function methodCard(method, width) {
  if (method.programme.length < 2) return card("Method", null, methodFacts(method));
  const x = { domain: extent(method.programme.map(([minutes]) => minutes)), label: "Time, min" };
  const y = { domain: [0, 104], ticks: roundTicks([0, 100], 2), label: `${strongSolvent(method)}, %` };
  const chart = new Chart("Gradient", x, y, { width, height: 150 });
  chart.line(
    "thick.accent",
    method.programme.map(([minutes, share]) => [minutes, 100 * share]),
  );
  return card("Method", null, methodFacts(method), chart.element);
}
