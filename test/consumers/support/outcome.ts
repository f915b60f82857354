const VERIFIED = { attributes: { country: 'PT' }, changed: 'invalid-proof' };

/** What `roundTrip` gives on every host. */
export const OUTCOME = JSON.stringify({ stored: VERIFIED, fresh: VERIFIED, recoversWitness: true });
