// A table that sorts, searches and filters, and draws only one page of its rows.

const COLLATOR = new Intl.Collator("en", { numeric: true });

class PagedTable {
  // A column is {title, value, show?, kind?}; `filters` is {title: test}; `words` gives a row's searchable text.
  constructor(rows, columns, { size = 12, words, hint, filters, onpick } = {}) {
    Object.assign(this, { rows, columns, size, filters, onpick, sorted: rows, sorting: null, picked: null });
    this.words = words && new Map(rows.map((row) => [row, words(row).toLowerCase()]));
    const oninput = () => this.refresh(true);
    this.search = words && html("input", { type: "search", placeholder: hint, "aria-label": hint, oninput });
    this.filter = filters && html("select", { "aria-label": "Filter", oninput }, this.filterOptions());
    this.page = html("div");
    this.element = html("div.paged", (words || filters) && html("div.tools", this.search, this.filter), this.page);
    this.refresh(true);
  }

  filterOptions() {
    return Object.entries(this.filters).map(([title, test]) =>
      html("option", { value: title }, `${title} (${count(this.rows.filter(test).length)})`),
    );
  }

  refresh(picksFirst) {
    const terms = this.search?.value.toLowerCase().split(/\s+/) ?? [];
    const passes = this.filter ? this.filters[this.filter.value] : () => true;
    this.kept = this.sorted.filter((row) => passes(row) && terms.every((term) => this.words.get(row).includes(term)));
    // A row whose first cell is the very text sought comes first, since "12" is also part of many masses.
    const isSought = (row) => String(this.columns[0].value(row)) === this.search?.value.trim();
    if (picksFirst) this.kept.sort((one, other) => isSought(other) - isSought(one));
    if (picksFirst && this.onpick && this.kept.length) this.pick(this.kept[0]);
    else this.draw(0);
  }

  // Rows without a value stay last in both directions.
  sortBy(column) {
    const direction = this.sorting?.column === column ? -this.sorting.direction : 1;
    this.sorting = { column, direction };
    this.sorted = [...this.rows].sort((one, other) => {
      const [first, second] = [column.value(one), column.value(other)];
      if (first == null || second == null) return (first == null) - (second == null);
      return direction * (typeof first === "string" ? COLLATOR.compare(first, second) : first - second);
    });
    this.refresh(false);
  }

  pick(row) {
    this.picked = row;
    const place = this.kept.indexOf(row);
    this.draw(place - (place % this.size));
    this.onpick(row);
  }

  // Picks a row that the search or the filter may be hiding.
  reveal(row) {
    this.search.value = "";
    this.filter.selectedIndex = 0;
    this.refresh(false);
    this.pick(row);
  }

  step(event, row) {
    const next = this.kept[this.kept.indexOf(row) + { Enter: 0, ArrowDown: 1, ArrowUp: -1 }[event.key]];
    if (!next) return;
    event.preventDefault();
    this.pick(next);
  }

  heading(column) {
    const order = this.sorting?.column === column ? (this.sorting.direction > 0 ? "ascending" : "descending") : null;
    const attributes = { "aria-sort": order, title: column.help, ...clickable(() => this.sortBy(column)) };
    return html(`th.${column.kind ?? ""}`, attributes, column.title);
  }

  line(row) {
    const picking = this.onpick && {
      tabindex: 0,
      "aria-selected": row === this.picked,
      onclick: () => this.pick(row),
      onkeydown: (event) => this.step(event, row),
    };
    const cells = this.columns.map(({ value, show, kind }) =>
      html(`td.${kind ?? ""}`, { title: ["text", "id"].includes(kind) ? value(row) : null }, (show ?? value)(row) ?? "–"),
    );
    return html("tr", picking || {}, cells);
  }

  draw(start) {
    const hadFocus = this.page.contains(document.activeElement);
    const head = html(
      "thead",
      html(
        "tr",
        this.columns.map((column) => this.heading(column)),
      ),
    );
    const body = html(
      "tbody",
      this.kept.slice(start, start + this.size).map((row) => this.line(row)),
    );
    const foot = this.kept.length
      ? pager(start, this.size, this.kept.length, (to) => this.draw(to))
      : html("p.muted.empty", "Nothing matches.");
    put(this.page, html("div.scrolls", html("table", head, body)), foot);
    if (hadFocus) body.querySelector("[aria-selected=true]")?.focus({ preventScroll: true });
  }
}

function textColumn(title, key) {
  return { title, kind: "text", value: (row) => row[key] };
}

function numberColumn(title, key, decimals, help) {
  return { title, help, kind: "number", value: (row) => row[key], show: (row) => fixed(row[key], decimals) };
}

function intervalColumn() {
  const show = (row) => (row.rt_low == null ? null : `${fixed(row.rt_low, 2)}–${fixed(row.rt_high, 2)}`);
  return { title: "90% interval", kind: "number", value: (row) => row.rt_high - row.rt_low, show };
}
