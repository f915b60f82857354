// Runs a committee with each issuer in a process of its own, which can be ended and started again.

import { fork } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';

import { localOrders } from '../../packages/issuer/dist/local-orders.js';
import { Stop } from '../lib/process.mjs';

const PROGRAM = new URL('issuer-process.mjs', import.meta.url);
const PATIENCE_MS = 60_000;

/** A folder that goes when this process does. Its `users` are stopped first, or they would complain. */
function temporaryFolder(users) {
  const folder = mkdtempSync(join(tmpdir(), 'quorate-demo-'));
  const remove = () => {
    for (const user of users) void user.stop();
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  };
  process.once('exit', remove);
  // It listens until the folder is gone, since Ctrl-C comes twice: from the terminal and from npm.
  const end = (signal) => {
    remove();
    process.off(signal, end).kill(process.pid, signal);
  };
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, end);
  return folder;
}

class IssuerProcess {
  /** Encrypts its share on disk, and ends with the demonstration. */
  #secret = randomBytes(32).toString('hex');
  #child;
  #exited;
  #port;
  online = false;

  constructor(number, folder, providers, onSighting) {
    this.providers = providers;
    this.number = number;
    this.database = join(folder, `issuer-${number}.sqlite`);
    this.onSighting = onSighting;
  }

  get pid() {
    return this.#child.pid;
  }

  /** Gives its card once it is linked to `peers`. It keeps its port, which the committee file names. */
  async start(peers = []) {
    this.#child = fork(PROGRAM, [this.database]);
    this.#child.on('message', (message) => message.sighting && this.onSighting(message));
    this.#exited = once(this.#child, 'exit').then(() => void (this.online = false));
    const card = await this.#ask({
      secret: this.#secret,
      port: this.#port,
      peers,
      providers: this.providers,
    });
    this.#port = Number(new URL(card.url).port);
    this.online = true;
    return card;
  }

  /** Calls a method of its `Issuer`. Answers name no call, so make one at a time. */
  call(method, ...args) {
    return this.#ask({ method, args });
  }

  /** As much of an `Issuer` as an operator needs for an order. */
  get remote() {
    return {
      status: () => ({ state: this.online ? 'ready' : 'closing' }),
      revoke: (...args) => this.call('revoke', ...args),
      reset: (...args) => this.call('reset', ...args),
      revocations: (...args) => this.call('revocations', ...args),
    };
  }

  async #ask(message) {
    const child = this.#child;
    const timer = setTimeout(() => child.kill('SIGKILL'), PATIENCE_MS);
    let hear;
    const heard = new Promise((resolve) => (hear = (reply) => reply.sighting || resolve(reply)));
    child.on('message', hear).send(message);
    const reply = await Promise.race([heard, this.#exited]);
    clearTimeout(timer);
    child.off('message', hear);
    if (!reply) throw new Stop(`Issuer ${this.number} stopped before it answered.`);
    if (reply.fault) throw new Stop(`Issuer ${this.number}: ${reply.fault}`);
    return reply.answer;
  }

  stop() {
    this.#child?.kill('SIGKILL');
    return this.#exited;
  }
}

/** Starts the issuers and waits for their keys. `later` has the types and providers that `upgrade` moves to. */
export async function startIssuers({ threshold, size, later, ...terms }) {
  const all = [];
  const folder = temporaryFolder(all);
  const sightings = new LRUCache({ max: 100 });
  const remember = ({ nonce, sighting }) =>
    sightings.set(nonce, { ...sightings.get(nonce), [sighting.issuer]: sighting });
  for (let k = 1; k <= size; k++) all.push(new IssuerProcess(k, folder, later.providers, remember));

  const issuers = await Promise.all(all.map((each) => each.start()));
  console.log(`Started ${size} issuers:`);
  for (const [index, { url }] of issuers.entries()) {
    console.log(`  issuer ${index + 1}  ${url}  process ${all[index].pid}`);
  }

  const began = performance.now();
  const together = async (ceremony, terms) =>
    (await Promise.all(all.map((each) => each.call(ceremony, terms))))[0];
  let file = await together('generateKeys', { threshold, issuers, ...terms });
  const took = Math.round(performance.now() - began);
  console.log(`They generated a ${threshold}-of-${size} key in ${took} ms. Each holds one share.`);

  async function change(issuer, online) {
    if (issuer.online === online) return;
    const peers = all.filter((each) => each.online).map(({ number }) => number);
    await (online ? issuer.start(peers) : issuer.stop());
    console.log(
      `Issuer ${issuer.number} is ${online ? `back: process ${issuer.pid}` : 'offline'}.`,
    );
  }

  const changes = pLimit(1);
  const orders = localOrders(
    all.map(({ remote }) => remote),
    threshold,
  );
  return {
    get file() {
      return file;
    },
    /** Runs a resharing, once. That takes every issuer. */
    upgrade: () =>
      changes(async () => {
        if (file.epoch > 1) return;
        for (const each of all) await change(each, true);
        file = await together('reshare', later);
        console.log('The issuers have moved to a new version of the card.');
      }),
    /** Each acts as `threshold` operators, and ends once every running issuer serves the new list. */
    revoke: (account) => changes(() => orders.revoke(account)),
    reset: (account) => changes(() => orders.reset(account, { lift: true })),
    /** It goes when the demonstration ends. */
    folder,
    /** Once the changes that are under way have ended. */
    online: () => changes(() => all.map(({ online }) => online)),
    /** One change at a time, so that an issuer never waits for a peer that is leaving. */
    setOnline(number, online) {
      if (!Number.isInteger(number) || !all[number - 1] || typeof online !== 'boolean') {
        throw new RangeError(`issuer must be from 1 to ${size}, and online true or false.`);
      }
      return changes(change, all[number - 1], online);
    },
    /** What the policies saw of the latest request under the sign-in with this nonce. */
    sightings(nonce) {
      if (typeof nonce !== 'string') throw new RangeError('nonce must be a string.');
      return Object.values(sightings.get(nonce) ?? {});
    },
    stop: () => Promise.all(all.map((each) => each.stop())),
  };
}
