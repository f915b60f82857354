// A worker thread, since Zopfli blocks for longer than a build's lock may go without renewal.

import { parentPort, workerData } from 'node:worker_threads';

import { zlibAsync } from '@gfx/zopfli';

parentPort.postMessage(await zlibAsync(workerData, { numiterations: 10, blocksplittingmax: 0 }));
