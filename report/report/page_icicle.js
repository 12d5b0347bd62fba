// @ts-check
// The icicle chart: each region is as wide as its cost, and lies under its parent.

const SLOWER = '#D55E00', FASTER = '#0072B2', UNCHANGED = '#B9C0C8';

const TYPE_COLOURS = ['#56B4E9', '#E69F00', '#4CBF9F', '#CC79A7', '#F0E442', '#A99BE0'];

/** @type {(region: Region) => string} */
const typeOf = (region) => region.facts?.find(([name]) => name === 'Type')?.[1] ?? '';

/**
 * For a profile without buckets: a colour for each of the operator types that take longest.
 * @type {(data: RegionData) => Map<string, string>}
 */
function typeColours({ nodes }) {
  /** @type {Map<string, number>} */
  const sizes = new Map();
  for (const node of nodes) if (typeOf(node)) sizes.set(typeOf(node), (sizes.get(typeOf(node)) ?? 0) + (node.size ?? 0));
  return new Map([...sizes].sort((a, b) => b[1] - a[1]).slice(0, TYPE_COLOURS.length).map(([type], i) => [type, TYPE_COLOURS[i]]));
}

/** @type {(region: Region) => number} */
const sizeInside = ({ children }) => children.reduce((sum, child) => sum + (child.size ?? 0), 0);

/**
 * Where most of a run is idle or not picked, its regions fill the width all the same.
 * @type {(region: Region) => boolean}
 */
const isStretched = (region) => !region.up && sizeInside(region) < (region.size ?? 0) / 2;

/**
 * The fill of a region, and whether it is dark. A change has its full colour from 50% on.
 * @type {(data: RegionData, region: Region, byChange: boolean) => [string, boolean]}
 */
function icicleColour(data, region, byChange) {
  if (byChange) {
    const growth = region.cells[GROWTH][1] ?? 0, strength = Math.min(1, Math.sqrt(2 * Math.abs(growth)));
    return [`color-mix(in srgb, ${growth > 0 ? SLOWER : FASTER} ${100 * strength}%, ${UNCHANGED})`, growth < 0 && strength > 0.7];
  }
  const { buckets } = region.sides[region.sides.length - 1];
  const colour = data.buckets[buckets.indexOf(Math.max(...buckets))]?.[1] ?? data.typeColours.get(typeOf(region)) ?? UNCHANGED;
  return [colour, colour === FASTER];
}

/**
 * Draws `top` at full width, under the regions that hold it. What is too thin to see is left out.
 * @type {(data: RegionData, top: Region, byChange: boolean, choose: (region: Region) => void) => HTMLElement}
 */
function icicle(data, top, byChange, choose) {
  const LEAST_WIDTH = 0.15, MOST_LEVELS = 8, LEVEL_HEIGHT = 28, pixels = Math.min(innerWidth, 1040);
  const chart = make('div', { className: 'icicle', role: 'img', ariaLabel: 'Icicle chart of the table below' });
  let levels = 0;
  /** @type {(region: Region, level: number, left: number, width: number) => void} */
  const put = (region, level, left, width) => {
    const [background, isDark] = icicleColour(data, region, byChange);
    const box = make('div', { className: region.matches ? '' : 'dim', onclick: () => choose(region) }, width * pixels > 4000 ? region.name : '');
    if (!byChange && width > 1) box.append(bucketBar(data, region.sides[region.sides.length - 1], false));
    Object.assign(box.style, { left: `${left}%`, width: `${width}%`, top: `${level * LEVEL_HEIGHT}px`, background, color: isDark ? '#fff' : '#111' });
    box.dataset.hint = [region.path.slice(0, 300), ...region.cells.flatMap(([text], i) => (text ? [`${data.titles[i]}: ${text}`] : []))].join('\n');
    chart.append(box);
    levels = Math.max(levels, level + 1);
  };
  /** @type {(region: Region, level: number, left: number, width: number) => void} */
  const descend = (region, level, left, width) => {
    put(region, level, left, width);
    // Regions that run side by side can add up to more than their parent.
    const whole = Math.max(isStretched(region) ? 0 : region.size ?? 0, sizeInside(region));
    for (const child of level < top.depth + MOST_LEVELS ? region.children : []) {
      const part = width * (child.size ?? 0) / whole;
      if (part >= LEAST_WIDTH) descend(child, level + 1, left, part);
      left += part;
    }
  };
  for (let outer = top.up; outer; outer = outer.up) put(outer, outer.depth, 0, 100);
  descend(top, top.depth, 0, 100);
  chart.style.height = `${levels * LEVEL_HEIGHT}px`;
  return chart;
}

/** @type {(data: RegionData, byChange: boolean) => (Node | string)[]} */
function icicleLegend(data, byChange) {
  const used = data.buckets.filter((_, i) => data.nodes[0].sides.some((side) => side.buckets[i] > 0));
  const entries = byChange ? [['faster', FASTER], ['unchanged', UNCHANGED], ['slower', SLOWER]] : used.length ? used : [...data.typeColours];
  return entries.map(([name, colour]) => make('span', {}, swatch(colour), name));
}
