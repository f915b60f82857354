import * as sdk from '@quorate/sdk';
import { useWorker } from '@quorate/sdk/worker';

const start = () => new Worker(new URL('./worker.js', import.meta.url), { type: 'module' });

Object.assign(globalThis, { sdk, useWorker, start });
