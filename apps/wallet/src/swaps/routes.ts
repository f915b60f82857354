export const OVERVIEW = '#/swaps';
export const OFFER = '#/swaps/offer';
export const ACCEPT = '#/swaps/accept';
export const RESTORE = '#/swaps/restore';
export const BACK = { href: OVERVIEW, label: 'Swaps' };

/** The offer is in the fragment, which browsers send to no server. */
export function linkTo(offer: string): string {
  return new URL(`${ACCEPT}/${offer}`, location.href).href;
}

export function isWithin(hash: string, route: string): boolean {
  return hash === route || hash.startsWith(`${route}/`);
}
