import { renderSVG } from 'uqr';

import { invalid } from '../common/errors.js';

/** In modules, as ISO/IEC 18004 asks. */
const QUIET_ZONE = 4;
/** Room for the longest offer in a link. More would not be read off a screen. */
const MAX_LENGTH = 1500;

/**
 * A QR code of a payment's `uri` or of an offer, as the `src` of an image. It is dark on white in
 * any colour scheme.
 *
 * @throws `invalid-argument`
 */
export function qrCode(text: string): string {
  if (typeof text !== 'string' || text === '' || new TextEncoder().encode(text).length > MAX_LENGTH)
    throw invalid(`A QR code takes a text of 1 to ${MAX_LENGTH} bytes, such as payment.uri.`);
  const picture = renderSVG(text, { border: QUIET_ZONE, pixelSize: 1 });
  return `data:image/svg+xml,${encodeURIComponent(picture.replace('<svg', '<svg shape-rendering="crispEdges"'))}`;
}
