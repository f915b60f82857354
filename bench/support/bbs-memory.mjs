// A worker thread that runs one job on a WebAssembly instance of its own, and posts the sizes of
// that instance's memory in MB. The memory never shrinks, so each size is the peak so far.

import { parentPort, workerData } from 'node:worker_threads';

import * as bbs from '@quorate/sdk/bbs';
import * as bbsPlus from '@quorate/sdk/bbs-plus';

import { round } from './bbs-round.mjs';
import { randomMessages } from './messages.mjs';

const SUITES = ['BLS12-381-SHA-256', 'BLS12-381-SHAKE-256'];
const CALLS_PER_TURN = 8;

let memory;
const { instantiate } = WebAssembly;
WebAssembly.instantiate = async (...args) => {
  const instance = await instantiate(...args);
  memory = instance.exports.memory;
  return instance;
};
await bbs.init();
const size = () => memory.buffer.byteLength / 1e6;

/** Eight calls under a new key and header, by turns in each scheme and suite, on 1 to 25 messages. */
async function mixedTurn(turn) {
  const scheme = [bbs, bbsPlus][turn % 2];
  const [suite, [header, nonce]] = [SUITES[(turn >> 1) % 2], randomMessages(2)];
  const setting = { ...(await scheme.generateKeyPair({ suite })), suite, header };
  const { options } = await round(scheme, setting, 1 + (turn % 25));
  const replayed = { ...options, presentationHeader: nonce };
  const outcomes = [
    await scheme.verifyProofs([options, replayed, options]),
    await scheme.verify({ ...options, header: nonce }),
    await scheme.prove({ ...options, disclose: [25] }).catch((error) => error.code),
  ];
  if (outcomes.join() !== 'true,false,true,false,invalid-argument') {
    throw new Error(`wrong results: ${outcomes.join()}`);
  }
}

const jobs = {
  /** The size after each of an ascending list of message counts. */
  async messages(counts) {
    const keys = await bbs.generateKeyPair();
    const sizes = [];
    for (const count of counts) {
      // The first round builds the tables, and the second runs with all of them in place.
      for (let rounds = 0; rounds < 2; rounds++) await round(bbs, keys, count);
      sizes.push(size());
    }
    return sizes;
  },

  /** The size after each of an ascending list of numbers of calls. */
  async calls(totals) {
    const sizes = [];
    let turn = 0;
    for (const total of totals) {
      while (turn * CALLS_PER_TURN < total) await mixedTurn(turn++);
      sizes.push(size());
    }
    return sizes;
  },
};

parentPort.postMessage(await jobs[workerData.job](workerData.steps));
