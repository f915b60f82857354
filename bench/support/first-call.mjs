// The process that suites/first-call.mjs starts. It makes one call and prints its times and result.

import { createRequire } from 'node:module';

const [library, operation, ...inputs] = process.argv.slice(2);
const [secretKey, publicKey, header, signature, ...messages] = inputs.map(
  (hex) => new Uint8Array(Buffer.from(hex, 'hex')),
);
const load = {
  quorate: () => import('@quorate/sdk/bbs'),
  // It is CommonJS, which `import` would first have to scan for its exports.
  'pairing-crypto': () =>
    createRequire(import.meta.url)('@mattrglobal/pairing-crypto').bbs.bls12381_sha256,
};
const given = operation === 'sign' ? { secretKey } : { signature };

const cpuAtStart = process.cpuUsage();
const start = performance.now();
const bbs = await load[library]();
const importMs = performance.now() - start;
const answer = await bbs[operation]({ ...given, publicKey, header, messages });
const ms = performance.now() - start;
// This includes the engine's own threads, and leaves out any wait for a core.
const { user, system } = process.cpuUsage(cpuAtStart);
const cpuMs = (user + system) / 1000;

const result = operation === 'sign' ? [...answer] : (answer.verified ?? answer);
console.log(JSON.stringify({ ms, importMs, cpuMs, result }));
