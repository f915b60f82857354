// A line chart as SVG, with both axes starting at zero.

const [WIDTH, HEIGHT] = [640, 360];
const [LEFT, RIGHT, TOP, BOTTOM] = [64, 616, 48, 308];
/** From Okabe and Ito's palette, which colour-blind readers can tell apart. */
const COLOURS = ['#0072b2', '#d55e00', '#009e73', '#cc79a7'];

/** Round values from zero to at least `most`. */
function ticksUpTo(most) {
  const unit = 10 ** Math.floor(Math.log10(most / 8));
  const step = [1, 2, 5, 10].map((factor) => factor * unit).find((size) => most / size <= 8);
  const tick = (_, k) => Number((k * step).toPrecision(3));
  return Array.from({ length: Math.ceil(most / step) + 1 }, tick);
}

const escape = (text) => `${text}`.replace(/[&<>]/g, (sign) => `&#${sign.charCodeAt(0)};`);
const label = (x, y, anchor, text, more = '') =>
  `<text x="${x}" y="${y}" text-anchor="${anchor}"${more}>${escape(text)}</text>`;
const dot = ([x, y], colour) => `<circle cx="${x}" cy="${y}" r="4" fill="${colour}"/>`;

/** `lines` holds, by name, lists of `[x, y]`. */
export function plot({ title, xLabel, yLabel, lines }) {
  const points = Object.values(lines).flat();
  const [xs, ys] = [0, 1].map((axis) => ticksUpTo(Math.max(...points.map((at) => at[axis]))));
  const toX = (x) => Math.round(LEFT + ((RIGHT - LEFT) * x) / xs.at(-1));
  const toY = (y) => Math.round(BOTTOM - ((BOTTOM - TOP) * y) / ys.at(-1));
  const draw = ([name, values], k) => {
    const [path, colour] = [values.map(([x, y]) => [toX(x), toY(y)]), COLOURS[k]];
    return [
      `<polyline points="${path.join(' ')}" fill="none" stroke="${colour}" stroke-width="2"/>`,
      ...path.map((at) => dot(at, colour)),
      dot([LEFT + 16, TOP + 16 + 18 * k], colour),
      label(LEFT + 28, TOP + 20 + 18 * k, 'start', name),
    ];
  };
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${HEIGHT}" viewBox="0 0 ${WIDTH} ${HEIGHT}" font-family="sans-serif" font-size="13">`,
    `<title>${escape(title)}</title>`,
    `<rect width="${WIDTH}" height="${HEIGHT}" fill="#fff"/>`,
    label(LEFT, 28, 'start', title, ' font-weight="bold"'),
    ...ys.map((y) => `<path d="M${LEFT} ${toY(y)}H${RIGHT}" stroke="${y ? '#ddd' : '#000'}"/>`),
    ...ys.map((y) => label(LEFT - 8, toY(y) + 4, 'end', y)),
    ...xs.map((x) => label(toX(x), BOTTOM + 18, 'middle', x)),
    label((LEFT + RIGHT) / 2, BOTTOM + 40, 'middle', xLabel),
    label(-(TOP + BOTTOM) / 2, 20, 'middle', yLabel, ' transform="rotate(-90)"'),
    ...Object.entries(lines).flatMap(draw),
    '</svg>\n',
  ].join('\n');
}
