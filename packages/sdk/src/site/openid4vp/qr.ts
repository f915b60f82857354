import { encode } from 'uqr';

const SVG = 'http://www.w3.org/2000/svg';
/** In modules, as ISO/IEC 18004 asks. */
const QUIET_ZONE = 4;
const MOST_PIXELS = 480;

/** Dark on white in any colour scheme, since not every camera reads the inverse. */
export function drawQrCode(text: string): SVGElement {
  // A screen has no stains to correct for, and larger modules are easier to read.
  const { data, size } = encode(text, { ecc: 'L', border: QUIET_ZONE });
  const modules = data.flatMap((row, y) => row.map((on, x) => (on ? `M${x} ${y}h1v1h-1z` : '')));
  const picture = shape('svg', {
    viewBox: `0 0 ${size} ${size}`,
    width: String(size * Math.floor(MOST_PIXELS / size)),
    'shape-rendering': 'crispEdges',
    role: 'img',
    'aria-label': 'QR code',
  });
  picture.style.maxWidth = '100%';
  picture.append(
    shape('rect', { width: '100%', height: '100%', fill: '#fff' }),
    shape('path', { d: modules.join(''), fill: '#000' }),
  );
  return picture;
}

function shape(name: string, attributes: Record<string, string>): SVGElement {
  const element = document.createElementNS(SVG, name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  return element;
}
