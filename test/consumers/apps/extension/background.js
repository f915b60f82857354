import { roundTrip } from './src/round-trip.mjs';
import stored from './src/stored.mjs';

globalThis.outcome = roundTrip(stored);
