// @ts-check
// What the whole page shares: elements, hints under the pointer, and tables that sort.
// The report joins the files page_*.js into one script. Users' text only ever becomes text nodes.
'use strict';

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {...(Node | string)} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/**
 * A figure as it is shown, and the number that it sorts by; null sorts by the text.
 * @typedef {[text: string, key: number | null]} Cell
 * @typedef {{column: number, sign: number} | null} Order
 */

const collator = new Intl.Collator('en', { numeric: true });

/**
 * Figures come first, then words, then blanks, whichever the direction.
 * @type {(a: Cell, b: Cell, sign: number) => number}
 */
function compareCells(a, b, sign) {
  /** @type {(cell: Cell) => number} */
  const rank = ([text, key]) => (key !== null ? 0 : /^[-–—]?$/.test(text) ? 2 : 1);
  return rank(a) - rank(b) ||
    sign * (a[1] !== null && b[1] !== null ? Math.sign(a[1] - b[1]) : collator.compare(a[0], b[0]));
}

/**
 * A click on a title sorts by its column; a second reverses that, and a third restores the order.
 * @type {(titles: HTMLTableCellElement[], sort: (order: Order) => void) => void}
 */
function sortOnClick(titles, sort) {
  titles.forEach((title, column) => {
    const orders = ['ascending', 'descending'];
    if (title.classList.contains('number')) orders.reverse();
    title.replaceChildren(make('button', {}, ...title.childNodes));
    title.onclick = () => {
      const order = orders[orders.indexOf(title.ariaSort ?? '') + 1] ?? null;
      for (const other of titles) other.ariaSort = other === title ? order : null;
      sort(order ? { column, sign: order === 'ascending' ? 1 : -1 } : null);
    };
  });
}

/**
 * Rows sort within their parent. Sums, such as "(all)" and "(3 more)", keep their places.
 * @type {(table: HTMLTableElement) => void}
 */
function makeSortable(table) {
  /** @typedef {{row: HTMLTableRowElement, level: number, children: Branch[]}} Branch */
  /** @type {Branch[]} */
  const stack = [{ row: table.rows[0], level: -1, children: [] }];
  for (const row of table.tBodies[0].rows) {
    const branch = { row, level: Number(row.dataset.level ?? 0), children: [] };
    while (stack[stack.length - 1].level >= branch.level) stack.pop();
    stack[stack.length - 1].children.push(branch);
    stack.push(branch);
  }
  /** @type {(branch: Branch, column: number) => Cell} */
  const cellOf = ({ row: { cells } }, column) =>
    [(cells[column].textContent ?? '').trim(), cells[column].dataset.key ? Number(cells[column].dataset.key) : null];
  /** @type {(branch: Branch) => boolean} */
  const isSum = (branch) => /^\([^()]*\)$/.test(cellOf(branch, 0)[0]);
  /** @type {(parent: Branch, order: Order) => HTMLTableRowElement[]} */
  const arrange = ({ children }, order) => {
    const data = children.filter((child) => !isSum(child));
    if (order) data.sort((a, b) => compareCells(cellOf(a, order.column), cellOf(b, order.column), order.sign));
    let next = 0;
    return children.map((child) => (isSum(child) ? child : data[next++]))
      .flatMap((child) => [child.row, ...arrange(child, order)]);
  };
  sortOnClick([...table.rows[0].cells], (order) => {
    const rows = arrange(stack[0], order);
    table.tBodies[0].replaceChildren();
    for (const row of rows) table.tBodies[0].append(row);
    table.scrollTop = 0;
  });
}

const hintBox = make('div', { id: 'hint', role: 'tooltip', hidden: true });

/** @type {(event: PointerEvent) => void} */
function showHint({ target, clientX, clientY }) {
  const holder = target instanceof Element ? target.closest('[data-hint]') : null;
  hintBox.hidden = !holder;
  if (!holder) return;
  hintBox.textContent = (holder.getAttribute('data-hint') ?? '').trim();
  const { clientWidth, clientHeight } = document.documentElement, gap = 14;
  const below = clientY + gap + hintBox.offsetHeight < clientHeight;
  hintBox.style.left = `${Math.max(4, Math.min(clientX + gap, clientWidth - hintBox.offsetWidth - 4))}px`;
  hintBox.style.top = `${Math.max(4, below ? clientY + gap : clientY - gap - hintBox.offsetHeight)}px`;
}

// Without scripts, the browser shows a chart's hints as titles.
for (const title of document.querySelectorAll('figure title')) {
  if (title.parentElement?.matches('.hint')) title.parentElement.setAttribute('data-hint', title.textContent ?? '');
  title.remove();
}
document.body.append(hintBox);
document.addEventListener('pointermove', showHint);
document.addEventListener('pointerdown', showHint);
document.addEventListener('scroll', () => { hintBox.hidden = true; }, true);
document.querySelectorAll('table').forEach(makeSortable);

// On a narrow screen, a table that is too wide gives each row several lines, with titled figures.
const narrowScreen = matchMedia('screen and (max-width: 700px)'), plainTables = [...document.querySelectorAll('table')];

/** @type {() => void} */
function stackTables() {
  for (const table of narrowScreen.matches ? plainTables.filter((it) => it.scrollWidth > it.clientWidth) : []) {
    const titles = [...table.rows[0].cells].map((title) => title.textContent ?? '');
    for (const row of table.tBodies[0].rows) [...row.cells].forEach((cell, i) => { cell.dataset.title = titles[i]; });
    table.classList.add('stacked');
  }
}
narrowScreen.onchange = stackTables;
stackTables();

// A stall's name explains itself wherever a table has it.
const stallMeanings = new Map([...document.querySelectorAll('.stalls dt')]
  .map((term) => [term.textContent, term.nextElementSibling?.textContent]));
for (const cell of document.querySelectorAll('td:first-child'))
  if (stallMeanings.has(cell.textContent) && cell.closest('table')?.rows[0].cells[0].textContent === 'Stall')
    cell.setAttribute('data-hint', `Waits on ${stallMeanings.get(cell.textContent)}`);
