// Shows one page of a table, which the server has escaped, and reports clicks on it.
const FOCUSABLE = "button, [data-row]";

export default function ({ data, parentElement, setTriggerValue }) {
  const root =
    parentElement.querySelector(".rb-table") ??
    parentElement.appendChild(Object.assign(document.createElement("div"), { className: "rb-table" }));
  const markup = `<div class="rb-rows">${data.html}</div><div class="rb-pager">${pager(data)}</div>`;
  if (root.markup !== markup) {
    const focused = [...root.querySelectorAll(FOCUSABLE)].indexOf(document.activeElement);
    root.innerHTML = root.markup = markup;
    root.querySelectorAll(FOCUSABLE)[focused]?.focus({ preventScroll: true });
    if (root.justClicked) setTimeout(() => revealWhatFollows(root), 300);
    root.justClicked = false;
  }

  const send = (event) => setTriggerValue("event", event);
  root.onclick = ({ target, detail }) => {
    const header = target.closest("th");
    const turn = target.closest("[data-start]");
    const row = target.closest("[data-row]");
    if (header) send({ sort: header.cellIndex });
    else if (turn) send({ start: Number(turn.dataset.start) });
    else if (row && detail < 2 && !target.closest("a") && !String(getSelection())) {
      root.justClicked = !data.details;
      if (data.details) document.querySelector(`.st-key-${data.details}`)?.scrollIntoView({ behavior: "smooth" });
      send({ row: data.ids[row.dataset.row] });
    }
  };
  root.onkeydown = (event) => {
    if (event.key === "Enter" && event.target.matches("[data-row]")) event.target.click();
  };
}

// A selection's details come below its table. Scrolls towards them, but never past the selected row.
function revealWhatFollows(root) {
  const row = root.querySelector('[aria-selected="true"]');
  if (!row) return;
  const wanted = root.getBoundingClientRect().bottom + 380 - innerHeight;
  const top = Math.min(wanted, row.getBoundingClientRect().top - 60);
  if (top > 0) root.closest('[data-testid="stMain"]')?.scrollBy({ top, behavior: "smooth" });
}

function pager({ start, size, total }) {
  const number = (value) => value.toLocaleString("en-US");
  if (total <= size) return total === 0 ? "No rows" : total === 1 ? "1 row" : `${number(total)} rows`;
  const end = Math.min(start + size, total);
  const button = (label, sign, to, enabled) =>
    `<button aria-label="${label}" data-start="${to}" ${enabled ? "" : "disabled"}>${sign}</button>`;
  return (
    button("First page", "«", 0, start > 0) +
    button("Previous page", "‹", start - size, start > 0) +
    `<span>${number(start + 1)}–${number(end)} of ${number(total)}</span>` +
    button("Next page", "›", end, end < total) +
    button("Last page", "»", total - 1, end < total)
  );
}
