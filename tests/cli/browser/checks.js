// @ts-check
// Uses the reports that test_browser.c writes as a reader would, each in a frame of a given size.
// Prints a line for each check: "ok NAME", or "FAILED NAME: why".
'use strict';

/** @type {(actual: unknown, expected: unknown) => void} */
function same(actual, expected) {
  if (JSON.stringify(actual) !== JSON.stringify(expected))
    throw new Error(`${JSON.stringify(actual)} is not ${JSON.stringify(expected)}`);
}

/** @type {(text: string | null | undefined, part: string) => void} */
const holds = (text, part) => same(text?.includes(part) ? part : text?.slice(0, 400), part);

class Page {
  /** @param {HTMLIFrameElement} frame */
  constructor(frame) {
    this.frame = frame;
    this.document = /** @type {Document} */ (frame.contentDocument);
    this.window = /** @type {Window} */ (frame.contentWindow);
  }
  /** @type {(selector: string) => HTMLElement[]} */
  all(selector) { return [.../** @type {NodeListOf<HTMLElement>} */ (this.document.querySelectorAll(selector))]; }
  /** @type {(selector: string) => HTMLElement[]} */
  visible(selector) { return this.all(selector).filter((element) => element.getClientRects().length > 0); }
  /** @type {(selector: string, text?: string) => HTMLElement} */
  find(selector, text = '') {
    const found = this.visible(selector).find((element) => (element.dataset.hint ?? element.textContent)?.startsWith(text));
    if (!found) throw new Error(`no ${selector} with "${text}"`);
    return found;
  }
  /** @type {(selector: string) => string[]} */
  texts(selector) { return this.visible(selector).map((element) => element.textContent ?? ''); }
  /** @type {() => string[]} */
  names() { return this.texts('.tree .name').slice(1); }
  /** @type {(text: string) => void} */
  filter(text) { Object.assign(this.find('input'), { value: text }).dispatchEvent(new Event('input')); }
  /** @type {(key: string) => void} */
  press(key) { this.document.activeElement?.dispatchEvent(new KeyboardEvent('keydown', { key, bubbles: true })); }
  /** @type {(element: HTMLElement) => string | null} */
  hover(element) {
    element.dispatchEvent(new PointerEvent('pointermove', { bubbles: true }));
    return this.find('#hint').textContent;
  }
  /** @type {(selector: string) => string[]} */
  overflowing(selector) {
    const width = this.document.documentElement.clientWidth;
    return this.visible(selector).filter((element) => element.getBoundingClientRect().right > width + 1)
      .map((element) => element.outerHTML.slice(0, 80));
  }
}

/** @type {(page: Page) => void} */
function fitsAPhone(page) {
  page.find('.tree .name').click();
  same(page.overflowing('nav a, p, li, table, figure, .card span, .tools > *, th, td'), []);
  for (const text of page.visible('figure text')) {
    const { left, right } = text.getBoundingClientRect(), chart = text.closest('svg')?.getBoundingClientRect();
    if (!chart || left < chart.left - 1 || right > chart.right + 1) throw new Error(`"${text.textContent}" is clipped`);
  }
  same(page.visible('table').filter((table) => table.scrollWidth > table.clientWidth).length, 0);
  same(page.window.getComputedStyle(page.find('nav')).position, 'static');
}

/**
 * tree.html has "a" (a1 100, a2 300 cycles) and "b" (b1 400, b2 200); change.html doubles a1.
 * @type {[name: string, file: string, frame: {width?: number, dark?: boolean, noScripts?: boolean}, check: (page: Page) => void][]}
 */
const CHECKS = [
  ['sorts within each parent', 'tree', {}, (page) => {
    for (const expected of ['b b1 b2 a a2 a1', 'a a1 a2 b b2 b1', 'a a1 a2 b b1 b2']) {
      page.find('.tree th', 'Cycles').click();
      same(page.names().join(' '), expected);
    }
    page.find('#roofline th', 'Cycles').click();
    same(page.texts('#roofline td:first-child').join(' '), '(whole run) b b1 b2 a a2 a1');
  }],
  ['keeps totals in place', 'tree', {}, (page) => {
    const table = /** @type {HTMLTableElement} */ (page.find('#stalls th', 'Stall').closest('table'));
    for (const first of ['EXT_LOAD', 'LOAD']) {
      [...table.rows[0].cells].find((title) => title.textContent === 'Core cycles')?.click();
      same([table.rows[1].cells[0].textContent, table.rows[3].cells[0].textContent], [first, '(all)']);
    }
  }],
  ['folds and opens from the keyboard', 'tree', {}, (page) => {
    page.find('.tree .name').focus();
    ['ArrowDown', 'ArrowLeft', 'ArrowDown'].forEach((key) => page.press(key));
    same([page.names().join(' '), page.document.activeElement?.textContent], ['a b b1 b2', 'b']);
    ['ArrowUp', 'ArrowRight'].forEach((key) => page.press(key));
    same(page.names().length, 6);
  }],
  ['opens a region to its breakdown and its place on the roofline', 'tree', {}, (page) => {
    page.filter('A2');
    same(page.names(), ['a', 'a2']);
    page.find('.name', 'a2').click();
    for (const part of ['a/a2', 'EXT_LOADwaits on external loads15050.0%', 'LOADwaits on loads from OCM6020.0%', 'MAC9030.0%', 'Attained3.33'])
      holds(page.find('.detail').textContent, part);
    const ring = page.find('.ring').getBoundingClientRect(), point = page.find('.detail .hint', 'a/a2').getBoundingClientRect();
    same(Math.hypot(ring.x + ring.width / 2 - point.x - point.width / 2, ring.y + ring.height / 2 - point.y - point.height / 2) < 1, true);
  }],
  ['draws an icicle, and tells figures on hover', 'tree', {}, (page) => {
    const box = page.find('.icicle div', 'b/b2');
    same([box.style.left, box.style.width, box.style.background], ['80%', '20%', 'rgb(213, 94, 0)']);
    holds(page.hover(box), 'Cycles: 200');
    holds(page.hover(page.find('#regions .hint', 'b/b1')), 'data_external: 200');
    holds(page.hover(page.find('#stalls .hint', 'EXT_LOAD')), 'Core cycles: 500\nWaits on external loads');
    holds(page.hover(page.find('#roofline .hint', '(whole run)')), 'Attained: 4');
    holds(page.find('#roofline svg').textContent, 'The diamond is the whole run');
  }],
  ['a diff has one meaning for "of base"', 'change', {}, (page) => {
    holds(page.find('main h2').textContent, '1,000 → 1,100 cycles');
    holds(page.hover(page.find('.icicle div', 'a/a1')), 'Of base: +100.0%');
    holds(page.hover(page.find('#changes .hint', 'a/a1')), '+100 (+10.0% of the run)');
    same(page.visible('#changes table').filter((table) => !table.previousElementSibling?.matches('h2')).length, 0);
    same(page.find('.icicle div', 'a/a1').style.background === page.find('.icicle div', 'a/a2').style.background, false);
  }],
  ['shows operator types of tasks', 'tasks', {}, (page) => holds(page.find('#types table').textContent, 'aten::')],
  ['keeps few of 10,000 rows in the document, and finds any', 'many', {}, (page) => {
    page.find('.more button').click();
    same(page.names().length < 300, true);
    page.window.scrollBy(0, 3000);
    page.find('.tree th', 'Cycles').click();
    same([page.names()[0], page.find('.tree .name').getBoundingClientRect().top > 0], ['r9999', true]);
    page.filter('r17');
    holds(page.find('[role=status]').textContent, '111 of 10,001');
    page.window.dispatchEvent(new Event('beforeprint'));
    same(page.names().length, 111);
    const table = page.find('#roofline table');
    table.scrollTop = 500;
    page.find('#roofline th', 'Cycles').click();
    same(table.scrollTop, 0);
  }],
  ['keeps names as text', 'many', {}, (page) => {
    page.filter('<img');
    page.find('.name', '</script><img src=x>').click();
    same(page.all('img').length, 0);
  }],
  ['prints tables whole', 'change', { width: 700 }, (page) => {
    for (const rule of page.document.styleSheets[0].cssRules) {
      const { media } = /** @type {CSSMediaRule} */ (rule);
      if (media) media.mediaText = media.mediaText === 'print' ? 'all' : 'not all';
    }
    same(page.overflowing('td'), []);
  }],
  ['charts follow the dark theme', 'tree', { dark: true }, (page) => {
    const fillOf = (/** @type {string} */ selector) => page.window.getComputedStyle(page.find(selector)).fill;
    const { color, backgroundColor } = page.window.getComputedStyle(page.document.body);
    same([fillOf('figure rect'), fillOf('figure text'), backgroundColor], [backgroundColor, color, 'rgb(20, 25, 31)']);
  }],
  ['reads without scripts', 'tree', { noScripts: true }, (page) => {
    same(page.all('.tree').length, 0);
    holds(page.find('#regions table').textContent, 'b2');
  }],
  ['a model fits a phone', 'model', { width: 390 }, fitsAPhone],
  ['a diff fits a phone', 'change', { width: 390 }, fitsAPhone],
  ['tasks fit a phone', 'tasks', { width: 390 }, fitsAPhone],
];

onload = async () => {
  const results = document.body.appendChild(document.createElement('pre'));
  for (const [name, file, { width = 1200, dark, noScripts }, check] of CHECKS) {
    const frame = Object.assign(document.createElement('iframe'), { src: `${file}.html`, width: `${width}`, height: '800' });
    frame.style.colorScheme = dark ? 'dark' : 'light';
    if (noScripts) frame.sandbox.add('allow-same-origin');
    await new Promise((resolve) => { document.body.appendChild(frame).onload = resolve; });
    try {
      check(new Page(frame));
      results.append(`ok ${name}\n`);
    } catch (error) {
      results.append(`FAILED ${name}: ${error}\n`);
    }
    frame.remove();
  }
  results.append('all checks ran\n');
};
