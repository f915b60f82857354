import { roundTrip } from './round-trip.mjs';
import stored from './stored.mjs';

console.log(await roundTrip(stored));
