// A server that gets a burst of answers, each on a new socket. It must then end by itself.

import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, get } from 'node:http';

import { Committee, memoryStore, Verifier, Wallet } from '@quorate/sdk';

const file = readFileSync(process.env.COMMITTEE_FILE, 'utf8');
const [origin, type] = ['https://shop.example', 'id-card'];
const committee = await Committee.connect(file);
const wallet = await Wallet.open({ passphrase: 'correct horse', store: memoryStore() });
await wallet.request({ committee, type, attributes: { country: 'PT', born: '1990-05-17' } });
committee.close();

const verifier = new Verifier({ origin, trust: [file] });
const request = await verifier.createRequest({ type, disclose: ['country'] });
const presentation = await wallet.present(request, { origin });
const altered = JSON.stringify(presentation).replace('"PT"', '"DE"');
const verify = (answer) =>
  verifier.verify(answer, { request }).then(
    ({ attributes }) => attributes.country,
    ({ code }) => code,
  );

let hasAnswered = false;
process.on('worker', (worker) => {
  worker.on('message', (message) => (hasAnswered ||= typeof message !== 'string')).unref();
  worker.on('error', (error) => {
    throw error;
  });
});

const server = createServer((_, response) => void verify(altered).then(() => response.end()));
await once(server.listen(0, '127.0.0.1'), 'listening');
const target = { host: '127.0.0.1', port: server.address().port, agent: false };
const visit = () => new Promise((done) => get(target, (reply) => reply.resume().on('end', done)));
while (!hasAnswered) await Promise.all(Array.from({ length: 8 }, visit));
await once(server.close(), 'close');

// Nothing but the threads' work keeps the process alive now.
const outcomes = await Promise.all([altered, presentation, presentation].map(verify));
console.log(outcomes.sort().join(' '));
const finished = performance.now();
process.on('exit', () => (process.exitCode = performance.now() - finished > 20_000 ? 1 : 0));
