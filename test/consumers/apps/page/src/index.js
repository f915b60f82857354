import { useWorker } from '@quorate/sdk/worker';

import { roundTrip } from './round-trip.mjs';
import stored from './stored.mjs';

if (location.search === '?worker') {
  useWorker(new Worker(new URL('./worker.js', import.meta.url), { type: 'module' }));
}
roundTrip(stored).then((outcome) => {
  document.body.append(Object.assign(document.createElement('output'), { value: outcome }));
});
