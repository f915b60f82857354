// Prints a module that holds one presentation, for all other hosts to verify.

import { readFileSync } from 'node:fs';

import { present } from './round-trip.mjs';

const file = JSON.parse(readFileSync('dev-committee.json', 'utf8'));
console.log(`export default ${JSON.stringify(await present(file))};`);
