// @ts-check
// What a region opens to: its figures, its whole breakdown and its place on the roofline.

/** @type {(value: number) => string} */
const grouped = (value) => value.toLocaleString('en');

/** @type {(fraction: number) => string} */
const percent = (fraction) => (fraction > 0 && fraction < 0.0005 ? '<0.1%' : `${(100 * fraction).toFixed(1)}%`);

/** @type {(colour: string, width?: string) => HTMLElement} */
function swatch(colour, width = '') {
  const element = make('i', { className: 'swatch' });
  Object.assign(element.style, { background: colour, width });
  return element;
}

/** @type {(data: RegionData, side: Side, hasHint?: boolean) => HTMLElement} */
function bucketBar(data, { buckets }, hasHint = true) {
  const whole = buckets.reduce((sum, cycles) => sum + Math.max(cycles, 0), 0);
  const bar = make('span', { className: 'bar' },
    ...buckets.flatMap((cycles, i) => (cycles > 0 ? [swatch(data.buckets[i][1], `${100 * cycles / whole}%`)] : [])));
  if (hasHint && whole > 0)
    bar.dataset.hint = buckets.flatMap((cycles, i) => (cycles > 0 ? [`${data.buckets[i][0]}: ${percent(cycles / whole)}`] : [])).join('\n');
  return bar;
}

/**
 * A titled list: each line has a name and then its figures.
 * @type {(titles: string[], lines: (Node | string)[][]) => HTMLElement[]}
 */
function card(titles, lines) {
  if (lines.length === 0) return [];
  const element = make('div', { className: 'card' }, ...[titles, ...lines].map((line) =>
    make('div', {}, ...line.map((part) => make('span', {}, part)))));
  element.style.gridTemplateColumns = `minmax(min(7em, 40%), 1fr) repeat(${titles.length - 1}, auto)`;
  return [element];
}

/** @type {(data: RegionData, region: Region) => HTMLElement[]} */
function breakdownCards(data, { sides }) {
  /** @typedef {{label: Node, values: (number | null)[]}} Line */
  // A run that counts cycles and lists none of a kind had none. Anything else that is missing is unknown.
  const noCycles = sides.map((side) => (side.coreCycles === null ? null : 0));
  const coreCycles = sides[0].coreCycles ?? 0;
  /** @type {(title: string, unit: string, lines: Line[], format?: (value: number) => string) => HTMLElement[]} */
  const list = (title, unit, lines, format) => {
    const hasShare = !format && !data.isDiff;
    return card(data.isDiff ? [`${title}: ${unit.toLowerCase()}`, 'Base', 'New'] : [title, unit, ...(hasShare ? ['Share'] : [])],
      lines.filter(({ values }) => values.some(Boolean))
        .sort((a, b) => Math.max(...b.values.map(Number)) - Math.max(...a.values.map(Number)))
        .map(({ label, values }) => [label, ...values.map((value) => (value === null ? '–' : (format ?? grouped)(value))),
          ...(hasShare ? [percent(Number(values[0]) / coreCycles)] : [])]));
  };
  /** @type {(kind: string) => Line[]} */
  const linesOf = (kind) => {
    /** @type {Map<string, Line>} */
    const lines = new Map(), isCycles = kind === 'exec' || kind === 'stall';
    sides.forEach((side, i) => {
      for (const [measure, value] of side.values) {
        const [itsKind, name, bucket, waitsOn] = data.measures[measure];
        if (itsKind !== kind) continue;
        const label = make('span', {}, isCycles ? swatch(data.buckets[bucket][1]) : '', name,
          waitsOn && make('small', {}, `waits on ${waitsOn}`));
        const line = lines.get(name) ?? { label, values: noCycles.map((none) => (isCycles ? none : null)) };
        line.values[i] = value;
        lines.set(name, line);
      }
    });
    return [...lines.values()];
  };
  return [
    ...list('Bucket', 'Core cycles', data.buckets.map(([name, colour], i) =>
      ({ label: make('span', {}, swatch(colour), name), values: sides.map((side, k) => side.buckets[i] ?? noCycles[k]) }))),
    ...list('Stall', 'Core cycles', linesOf('stall')),
    ...list('Exec', 'Core cycles', linesOf('exec')),
    ...list('Unit', 'Use', linesOf('busy'), percent),
    ...list('Amount', 'Total', linesOf('amount'), grouped),
  ];
}

/**
 * A copy of the narrow roofline chart, with a ring on the region.
 * @type {(region: Region) => HTMLElement[]}
 */
function rooflineCard({ point, roofline }) {
  const chart = document.querySelector('#roofline .narrow svg')?.cloneNode(true);
  const figures = card(['On the roofline', ''], (roofline ?? []).slice(1));
  if (!point || !(chart instanceof SVGSVGElement)) return figures;
  const [left, right, bottom, top, leastX, mostX, leastY, mostY] =
    (chart.querySelector('[data-axes]')?.getAttribute('data-axes') ?? '').split(' ').map(Number);
  /** @type {(value: number, least: number, most: number) => number} */
  const along = (value, least, most) => Math.max(0, Math.min(1, (Math.log10(value) - least) / (most - least)));
  const ring = document.createElementNS(chart.namespaceURI, 'circle');
  ring.setAttribute('class', 'ring');
  ring.setAttribute('r', '12');
  ring.setAttribute('cx', `${left + (right - left) * along(point[0] ?? Infinity, leastX, mostX)}`);
  ring.setAttribute('cy', `${bottom + (top - bottom) * along(point[1], leastY, mostY)}`);
  chart.append(ring);
  const { width, height } = chart.viewBox.baseVal, margin = 3;
  chart.setAttribute('viewBox', `0 ${top - margin} ${width} ${height - top + margin}`);
  return [make('div', {}, ...figures, make('figure', { role: 'img', ariaLabel: 'Its place on the roofline' }, chart))];
}

/** @type {(data: RegionData, region: Region) => HTMLElement} */
function detailOf(data, region) {
  const change = data.isDiff ? data.titles.map((title, i) => [title, region.cells[i][0]]).filter(([, text]) => text) : [];
  return make('div', { className: 'detail' },
    make('p', {}, make('b', {}, region.path), region.verdict ? `: ${region.verdict}` : ''),
    make('div', { className: 'cards' },
      ...card(['Change', ''], change),
      ...rooflineCard(region), ...breakdownCards(data, region),
      ...card([data.isDiff ? 'In the new run' : 'Figures', ''], region.facts ?? [])));
}
