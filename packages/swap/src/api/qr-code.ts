import { encode } from 'uqr';

import { invalid } from '../common/errors.js';

/** In modules, as ISO/IEC 18004 asks. */
const QUIET_ZONE = 4;
/** Room for the longest offer in a link. More would not be read off a screen. */
const MAX_LENGTH = 1500;

/** A QR code, with its margin. */
export interface QrCode {
  /** For an `img`: a `data:` URL, dark on white in any colour scheme. */
  src: string;
  /** For a page that forbids such images: the side of an `svg`'s `viewBox`. */
  size: number;
  /** The `d` of its dark `path`. */
  path: string;
}

/**
 * Draws a payment's `uri`, or an offer.
 *
 * @throws `invalid-argument`
 */
export function qrCode(text: string): QrCode {
  if (typeof text !== 'string' || text === '' || new TextEncoder().encode(text).length > MAX_LENGTH)
    throw invalid(`A QR code takes a text of 1 to ${MAX_LENGTH} bytes, such as payment.uri.`);
  const { data, size } = encode(text, { border: QUIET_ZONE });
  const path = data
    .flatMap((row, y) => row.map((isDark, x) => (isDark ? `M${x},${y}h1v1h-1z` : '')))
    .join('');
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${size} ${size}" shape-rendering="crispEdges"><rect width="100%" height="100%" fill="#fff"/><path d="${path}"/></svg>`;
  return { src: `data:image/svg+xml,${encodeURIComponent(svg)}`, size, path };
}
