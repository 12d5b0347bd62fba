// @ts-check
// A click on a column's title sorts by it; a second reverses that, and a third restores the order.

/** @type {(cell: HTMLTableCellElement) => number} */
const keyOf = (cell) => Number(cell.dataset.key ?? NaN);

/**
 * Cells with no figure go last, whichever the direction.
 * @type {(a: HTMLTableCellElement, b: HTMLTableCellElement, sign: number) => number}
 */
function compareCells(a, b, sign) {
  const first = keyOf(a), second = keyOf(b);
  if (isNaN(first) !== isNaN(second)) return isNaN(first) ? 1 : -1;
  return sign * (isNaN(first)
    ? (a.textContent ?? '').trim().localeCompare((b.textContent ?? '').trim(), 'en', { numeric: true })
    : first - second);
}

for (const table of document.querySelectorAll('table')) {
  const body = table.tBodies[0], rows = [...(body?.rows ?? [])], titles = [...table.rows[0].cells];
  titles.forEach((title, column) => {
    const orders = ['ascending', 'descending'];
    if (title.classList.contains('number')) orders.reverse();
    title.tabIndex = 0;
    title.onkeydown = (event) => { if (event.key === 'Enter') title.click(); };
    title.onclick = () => {
      const order = orders[orders.indexOf(title.ariaSort ?? '') + 1] ?? null;
      for (const other of titles) other.ariaSort = other === title ? order : null;
      const sign = order === 'ascending' ? 1 : -1, sorted = [...rows];
      if (order) sorted.sort((a, b) => compareCells(a.cells[column], b.cells[column], sign));
      for (const row of sorted) body.append(row);
    };
  });
}

// A long name is cut short, and shown whole under the pointer.
document.addEventListener('mouseover', ({ target }) => {
  if (target instanceof HTMLTableCellElement && target.scrollWidth > target.clientWidth)
    target.title = (target.textContent ?? '').trim();
});
