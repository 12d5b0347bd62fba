// @ts-check
// The regions as a tree that filters, folds and sorts. Only a window of its rows is in the document.

/**
 * What tree.c writes, and `typeColours`. A value is a unit's use, or else a sum.
 * @typedef {{coreCycles: number | null, buckets: number[], values: [measure: number, value: number][]}} Side
 * @typedef {{parent: number | null, name: string, fullName?: string, size: number | null, cells: Cell[],
 *   sides: Side[], region?: number, facts?: [string, string][], verdict?: string,
 *   point?: [intensity: number | null, attained: number], roofline?: [string, string][]}} Written
 * @typedef {{isDiff: boolean, ranked: boolean, leftOut: number, titles: string[],
 *   buckets: [name: string, colour: string][],
 *   measures: [kind: string, name: string, bucket: number, waitsOn: string][], nodes: Region[],
 *   typeColours: Map<string, string>}} RegionData
 *
 * What is added here. A region is `listed` if it matches the filter, or holds one that does.
 * @typedef {Written & {up?: Region, children: Region[], depth: number, path: string, searched: string,
 *   unfolded: boolean, matches: boolean, listed: boolean}} Region
 */

const CHANGE = 2, GROWTH = 3; // among a diff's cells
const FIRST_ROWS = 25, MORE_ROWS = 250;

class RegionTree {
  /** @type {Order} */ order = null;
  /** @type {Region | undefined} */ opened;
  /** @type {Region[]} */ rows = [];
  from = 0;
  to = FIRST_ROWS;
  body = make('tbody');
  chart = make('div');
  legend = make('p', { className: 'legend' });
  status = make('span', { role: 'status' });
  filter = make('input', { type: 'search', placeholder: 'Filter by name, type or shape', ariaLabel: 'Filter the regions' });

  /** @param {RegionData} data */
  constructor(data) {
    this.data = data;
    this.root = this.zoomed = data.nodes[0];
    this.byChange = data.isDiff;
    this.link();
    data.typeColours = typeColours(data);
    this.columns = [...data.titles.keys()].filter((i) => data.nodes.some((node) => /[^-–—]/.test(node.cells[i][0])));
    this.hasBars = this.root.sides[this.root.sides.length - 1].buckets.length > 0;
    this.element = this.build();
    this.search();
  }

  link() {
    const { nodes, ranked } = this.data;
    for (const node of nodes) {
      const up = node.parent === null ? undefined : nodes[node.parent];
      const path = (up?.up ? `${up.path}/` : '') + (node.fullName ?? node.name);
      const described = (node.facts ?? []).filter(([name]) => ['Type', 'Shape', 'Fused with'].includes(name));
      const searched = [path, node.name, ...described.map(([, text]) => text)].join(' ').toLowerCase();
      Object.assign(node, { up, path, searched, children: [], depth: up ? up.depth + 1 : 0 });
      up?.children.push(node);
    }
    for (const node of ranked ? nodes : []) node.children.sort((a, b) => (b.size ?? 0) - (a.size ?? 0));
  }

  /** @type {(column: number) => string} */
  classOf(column) {
    const { isDiff, titles } = this.data, essential = isDiff ? column === CHANGE || column === GROWTH : column < 2;
    return `${column === titles.length - 1 ? 'words' : 'number'}${essential ? '' : ' extra'}`;
  }

  /** @returns {HTMLElement} */
  build() {
    const titles = [make('th', {}, 'Region'),
      ...this.columns.map((i) => make('th', { className: this.classOf(i) }, this.data.titles[i]))];
    sortOnClick(titles, (order) => { this.order = order; this.list(); });
    if (this.hasBars) titles.push(make('th', { className: 'extra' }, 'Spent on'));
    this.filter.oninput = () => this.search();
    this.body.onkeydown = (event) => this.press(event);
    /** @type {(unfolded: boolean) => void} */
    const foldAll = (unfolded) => {
      for (const node of this.data.nodes) node.unfolded = unfolded || !node.up;
      this.list();
    };
    const colours = make('select', { ariaLabel: 'Colour of the chart', hidden: !this.data.isDiff || !this.hasBars },
      new Option('Colour by change'), new Option('Colour by bucket'));
    colours.onchange = () => { this.byChange = colours.selectedIndex === 0; this.drawChart(); };
    const hidden = !this.data.nodes.some((node) => node.depth > 1);
    return make('div', { id: 'explorer' }, this.chart, this.legend,
      make('div', { className: 'tools' }, this.filter,
        make('button', { hidden, onclick: () => foldAll(true) }, 'Unfold all'),
        make('button', { hidden, onclick: () => foldAll(false) }, 'Fold all'), colours, this.status),
      make('table', { className: 'tree' }, make('thead', {}, make('tr', {}, ...titles)), this.body));
  }

  /** Every word of the filter must be found. Without one, as many levels unfold as fit. */
  search() {
    const { nodes, leftOut } = this.data, words = this.filter.value.toLowerCase().split(/\s+/).filter(Boolean);
    /** @type {number[]} */
    const counts = [];
    for (const node of nodes) {
      node.listed = node.matches = words.every((word) => node.searched.includes(word));
      counts[node.depth] = (counts[node.depth] ?? 0) + 1;
    }
    for (const { listed, up } of [...nodes].reverse()) if (listed && up) up.listed = true;
    let depth = 1, shown = counts[1];
    while (depth + 1 < counts.length && (shown <= 3 || shown + counts[depth + 1] < FIRST_ROWS)) shown += counts[++depth];
    for (const node of nodes) node.unfolded = words.length > 0 || node.depth < depth;
    const found = nodes.filter((node) => node.up && node.matches).length;
    this.status.textContent = `${words.length ? `${grouped(found)} of ` : ''}${grouped(nodes.length - 1)} regions` +
      (leftOut ? `; ${grouped(leftOut)} smaller ones need --region` : '');
    this.list();
    this.drawChart();
  }

  /** @type {(parent: Region) => Region[]} */
  childrenOf(parent) {
    const children = parent.children.filter((child) => child.listed), { order } = this;
    /** @type {(region: Region, column: number) => Cell} */
    const cellOf = (region, column) => (column ? region.cells[this.columns[column - 1]] : [region.name, null]);
    if (order) return children.sort((a, b) => compareCells(cellOf(a, order.column), cellOf(b, order.column), order.sign));
    if (this.data.isDiff) children.sort((a, b) => Math.abs(b.cells[CHANGE][1] ?? 0) - Math.abs(a.cells[CHANGE][1] ?? 0));
    return children;
  }

  /**
   * Shows the first rows again or, given a region, keeps that one in the window and in focus.
   * @type {(kept?: Region) => void}
   */
  list(kept) {
    this.rows = [];
    /** @type {(region: Region) => void} */
    const add = (region) => {
      this.rows.push(region);
      if (region.unfolded) this.childrenOf(region).forEach(add);
    };
    add(this.root);
    const at = kept ? this.rows.indexOf(kept) : 0;
    if (!kept || at < this.from || at > this.to + MORE_ROWS) this.to = (this.from = Math.max(0, at - 5)) + FIRST_ROWS;
    if (kept) this.to = Math.max(this.to, at + 2 + (kept.unfolded ? Math.min(kept.children.length, FIRST_ROWS) : 0));
    this.drawRows(kept);
    if (!kept && this.body.getBoundingClientRect().top < 0) this.filter.scrollIntoView();
  }

  /** @type {(focused?: Region) => void} */
  drawRows(focused) {
    const colSpan = this.columns.length + 2, { from, to, rows } = this;
    /** @type {(text: string, onclick: () => void) => void} */
    const putMore = (text, onclick) => this.body.append(
      make('tr', { className: 'more' }, make('td', { colSpan }, make('button', { onclick }, text))));
    this.body.replaceChildren();
    if (from > 0)
      putMore(`Show earlier rows (${grouped(from)})`, () => { this.from = Math.max(0, from - MORE_ROWS); this.drawRows(rows[from]); });
    for (const region of rows.slice(from, to)) {
      const row = this.rowOf(region, region === (focused ?? rows[from]));
      this.body.append(row);
      if (region === this.opened)
        this.body.append(make('tr', { className: 'opened' }, make('td', { colSpan }, detailOf(this.data, region))));
    }
    if (to < rows.length)
      putMore(`Show more rows (${grouped(rows.length - to)} left)`, () => { this.to += MORE_ROWS; this.drawRows(rows[to]); });
    if (focused) /** @type {HTMLElement | null} */ (this.body.querySelector('.name[tabindex="0"]'))?.focus();
  }

  /** @type {(region: Region, isTabStop: boolean) => HTMLTableRowElement} */
  rowOf(region, isTabStop) {
    const folds = region.up && region.children.length > 0;
    const fold = folds ? make('button', { className: 'fold', tabIndex: -1, ariaExpanded: `${region.unfolded}`, ariaLabel: 'Regions inside' }) : make('span', { className: 'fold' });
    if (folds) fold.onclick = (event) => { event.stopPropagation(); region.unfolded = !region.unfolded; this.list(region); };
    const name = make('div', {}, fold, make('button', { className: 'name', tabIndex: isTabStop ? 0 : -1, ariaExpanded: `${region === this.opened}` }, region.name));
    name.style.setProperty('--depth', `${Math.min(Math.max(region.depth - 1, 0), 12)}`);
    const row = make('tr', { className: region.matches ? 'region' : 'region outer' }, make('td', {}, name),
      ...this.columns.map((i) => make('td', { className: this.classOf(i) }, region.cells[i][0])));
    if (this.hasBars) row.append(make('td', { className: 'extra' }, bucketBar(this.data, region.sides[region.sides.length - 1])));
    row.onclick = () => { this.opened = this.opened === region ? undefined : region; this.drawRows(region); };
    return row;
  }

  /**
   * Up and down move; right unfolds; left folds, or goes to the parent.
   * @type {(event: KeyboardEvent) => void}
   */
  press(event) {
    const names = [...this.body.querySelectorAll('.name')], index = names.findIndex((name) => name === event.target);
    const at = this.from + index, region = this.rows[at], { key } = event;
    if (index < 0) return;
    const moves = { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: this.rows.length - 1 };
    let next = this.rows[new Map(Object.entries(moves)).get(key) ?? at] ?? region;
    if (key === 'ArrowRight') region.unfolded = true;
    else if (key === 'ArrowLeft' && region.up && region.unfolded && region.children.length > 0) region.unfolded = false;
    else if (key === 'ArrowLeft') next = region.up ?? region;
    else if (key === 'Escape') this.opened = undefined;
    else if (!(key in moves)) return;
    event.preventDefault();
    this.list(next);
  }

  /** @type {(region: Region) => void} */
  open(region) {
    if (!region.listed) { this.filter.value = ''; this.search(); }
    for (let outer = region.up; outer; outer = outer.up) outer.unfolded = true;
    this.opened = region;
    this.list(region);
    this.body.querySelector('.opened')?.previousElementSibling?.scrollIntoView();
  }

  /** A click zooms to a region that has others inside, and opens one that has none. */
  drawChart() {
    this.chart.replaceChildren(icicle(this.data, this.zoomed, this.byChange, (region) => {
      if (region.children.length === 0 || region === this.zoomed) return this.open(region);
      this.zoomed = region;
      this.drawChart();
    }));
    const width = this.data.isDiff ? 'the larger of base and new' : this.data.titles[0].toLowerCase();
    this.legend.replaceChildren(...icicleLegend(this.data, this.byChange), make('br'),
      `Width is ${width}${isStretched(this.zoomed) ? ', without what lies outside the regions' : ''}${this.hasBars && !this.byChange ? ', colour the largest bucket' : ''}. Click to zoom in or to open a region.`);
  }
}

const regionData = document.getElementById('region-data');
if (regionData) {
  const tree = new RegionTree(JSON.parse(regionData.textContent ?? ''));
  regionData.replaceWith(tree.element);
  document.addEventListener('click', ({ target }) => {
    const clicked = target instanceof Element ? target.getAttribute('data-region') : null;
    const region = clicked && tree.data.nodes.find((node) => node.region === Number(clicked));
    if (region) tree.open(region);
  });
  // Paper gets every row that is not folded away.
  let shown = { from: 0, to: FIRST_ROWS };
  addEventListener('beforeprint', () => {
    shown = { from: tree.from, to: tree.to };
    Object.assign(tree, { from: 0, to: tree.rows.length }).drawRows();
  });
  addEventListener('afterprint', () => Object.assign(tree, shown).drawRows());
}
