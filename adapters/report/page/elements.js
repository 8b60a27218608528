// Builds elements. Strings only ever become text nodes, so nothing that a user wrote is read as markup.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element[name] = value;
    else if (name === "style") Object.assign(element.style, value);
    else if (value != null) element.setAttribute(name, value);
  }
  put(element, children);
  return element;
}

// Replaces the children. Arrays are flattened; null, undefined and false are left out.
function put(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) if (child != null && child !== false) element.append(child);
}

function made(create, selector, parts) {
  const [tag, ...classes] = selector.split(".");
  const element = create(tag);
  if (classes.length) element.classList.add(...classes.filter(Boolean));
  return fill(element, parts[0]?.constructor === Object ? parts.shift() : {}, parts);
}

// html("p.note", {title: "optional attributes"}, "children")
function html(selector, ...parts) {
  return made((tag) => document.createElement(tag), selector, parts);
}

function svg(selector, ...parts) {
  return made((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag), selector, parts);
}

function section(title, ...children) {
  return html("section", { id: title.toLowerCase().replaceAll(" ", "-") }, html("h2", title), children);
}

function card(title, explanation, ...children) {
  return html("div.card", html("h3", title), explanation && html("p.muted", explanation), children);
}

function tile(label, value, detail) {
  return html("div.tile", html("div.muted", label), html("strong", value), html("div.muted", detail));
}

function facts(pairs) {
  return html(
    "dl",
    pairs.map(([name, value]) => [html("dt", name), html("dd", value)]),
  );
}

function legend(...entries) {
  return html(
    "div.legend",
    entries.filter(Boolean).map(([tone, text]) => html("span", html(`i.${tone}`), text)),
  );
}

// A bar that covers `from` to `to`, as shares of its track.
function bar(tone, to, from = 0) {
  const style = { left: `${100 * Math.min(from, to)}%`, width: `${100 * Math.abs(to - from)}%` };
  return html("span.track", html(`span.${tone}`, { style }));
}

function meter(share, asText = percent, tone = "accent") {
  return share == null ? "–" : html("span.meter", bar(tone, share), html("span", asText(share)));
}

// Makes an element answer to the keyboard as well as the pointer.
function clickable(action) {
  return { tabindex: 0, onclick: action, onkeydown: (event) => event.key === "Enter" && action() };
}

function pager(start, size, total, go) {
  const button = (text, label, to) =>
    html("button", { "aria-label": label, disabled: to < 0 || to >= total ? "" : null, onclick: () => go(to) }, text);
  return html(
    "div.pager",
    `${count(start + 1)}–${count(Math.min(start + size, total))} of ${count(total)}`,
    total > size && [button("‹", "Previous", start - size), button("›", "Next", start + size)],
  );
}
