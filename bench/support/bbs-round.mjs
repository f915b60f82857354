import { cpuTime } from './harness.mjs';
import { randomMessages } from './messages.mjs';

/**
 * Signs `count` new messages, verifies, proves and verifies the proof, with `@quorate/sdk/bbs` or
 * `/bbs-plus`. Resolves to the CPU time of each call, and to options that verify the proof.
 */
export async function round(scheme, setting, count) {
  const messages = randomMessages(count);
  const disclosed = new Map(messages.slice(0, 3).entries());
  const options = { ...setting, messages, disclosed, disclose: [...disclosed.keys()] };
  const times = {};
  async function time(call) {
    const start = cpuTime();
    const result = await scheme[call](options);
    times[call] = cpuTime() - start;
    if (result === false) throw new Error(`${call} refuses a valid result`);
    return result;
  }
  options.signature = await time('sign');
  await time('verify');
  options.proof = await time('prove');
  await time('verifyProof');
  return { times, options };
}
