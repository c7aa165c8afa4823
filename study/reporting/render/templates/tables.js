// Names stay in view while the rest scrolls, unless they would leave the rest no room.
function pinNames(region) {
  const [first = 0, second = 0] = [...region.querySelectorAll("th.name")].map((cell) => cell.offsetWidth);
  region.style.setProperty("--first-name", `${first}px`);
  region.classList.toggle("pins-second", region.clientWidth - first - second > 150);
  region.classList.toggle("pins-none", region.clientWidth - first <= 150);
}

// NaN for a cell such as "n/a". An interval or a spread counts by the number before it.
const numberIn = (text) => parseFloat(text.replaceAll(",", "").replace("−", "-").replace(/^[<>]/, "").replace("∞", "Infinity"));

// A click sorts upwards, a second one downwards, and a third restores the order.
function makeSortable(table) {
  const body = table.tBodies[0], rows = [...body.rows];
  const headings = [...table.tHead.lastElementChild.cells];
  headings.forEach((heading, column) => {
    const button = Object.assign(document.createElement("button"), { type: "button", className: "sort" });
    button.append(...heading.childNodes);
    heading.append(button);
    button.addEventListener("click", () => {
      const next = { null: "ascending", ascending: "descending" }[heading.getAttribute("aria-sort")];
      for (const other of headings) other.removeAttribute("aria-sort");
      if (!next) return body.append(...rows);
      heading.setAttribute("aria-sort", next);
      const sign = next === "ascending" ? 1 : -1;
      body.append(...[...rows].sort((...pair) => {
        const [a, b] = pair.map((row) => row.cells[column].textContent);
        if (heading.classList.contains("t")) return sign * a.localeCompare(b, "en", { numeric: true });
        const [x, y] = [a, b].map(numberIn);
        return isNaN(x) - isNaN(y) || sign * (x - y) || 0;
      }));
    });
  });
}

function addFilter(table) {
  const box = Object.assign(document.createElement("input"), { type: "search", placeholder: "Filter rows" });
  const count = document.createElement("output"), rows = [...table.tBodies[0].rows];
  const line = Object.assign(document.createElement("p"), { className: "filter" });
  box.setAttribute("aria-label", "Filter rows");
  box.addEventListener("input", () => {
    const words = box.value.toLowerCase().split(/\s+/);
    for (const row of rows) {
      const text = [...row.cells].map((cell) => cell.textContent).join(" ").toLowerCase();
      row.classList.toggle("screen-hidden", !words.every((word) => text.includes(word)));
    }
    const shown = rows.filter((row) => !row.classList.contains("screen-hidden")).length;
    count.value = `${box.value ? `${shown} of ` : ""}${rows.length} rows`;
  });
  count.value = `${rows.length} rows`;
  line.append(box, " ", count);
  table.parentElement.before(line);
}

for (const table of document.querySelectorAll(".tall > .scroll > table")) {
  makeSortable(table);
  addFilter(table);
}
