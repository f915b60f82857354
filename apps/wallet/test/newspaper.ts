// A committee with three types of card, its static wallet, and a newspaper that uses the site kit.

import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { Issuer } from '@quorate/issuer';
import { Committee, memoryRequestStore, memoryStore, Wallet } from '@quorate/sdk';
import { expressSite } from '@quorate/sdk/site/express';
import express from 'express';
import helmet from 'helmet';
import type { BrowserContext } from 'playwright-core';
import { build } from 'rolldown';
import { vi } from 'vitest';

import { writeWallet } from '../../../packages/issuer/src/cli/wallet/site.js';
import { listenOnLoopback } from '../../../scripts/demo/loopback.mjs';
import { installWallet, PASSPHRASE } from './support.js';

const DAY = 86_400;
const COOP = 'Cross-Origin-Opener-Policy';
const ISSUERS = ['North University', 'South University'];
const TYPES = [
  { type: 'library', attributes: { branch: 'string' } },
  { type: 'student', attributes: { course: 'string', birthDate: 'date' } },
  { type: 'canteen', attributes: { diet: 'string' } },
].map((each) => ({ ...each, validFor: 30 * DAY }));
const STUDENT = { birthDate: `${new Date().getFullYear() - 17}-01-01` };
/** Each with its age in days. */
const CARDS = [
  ['library', { branch: 'Main' }, 40],
  ['student', { ...STUDENT, course: 'Law' }, 25],
  ['student', { ...STUDENT, course: 'Physics' }, 0],
] as const;

export const PURPOSE = '<b>Half price</b> for students';
const ASKS = {
  discount: { type: 'student', disclose: ['course'], purpose: PURPOSE },
  wine: {
    type: 'student',
    prove: { birthDate: { min: '1900-01-01', max: `${new Date().getFullYear() - 19}-12-31` } },
  },
  archive: { type: 'library', disclose: ['branch'] },
  lunch: { type: 'canteen' },
};

const PAGE = `<!doctype html><title>Newspaper</title><script type="module" src="/page.js"></script>
  <button>Sign in with your wallet</button><output></output>`;

/** The page takes the options of `askWallet` from its query, and lists what each call came to. */
const pageScript = (wallet: string) => `import { askWallet } from '/site.js';
  const { request, mode } = Object.fromEntries(new URLSearchParams(location.search));
  const say = (text) => document.querySelector('output').append(text + ';');
  document.querySelector('button').onclick = () =>
    askWallet({ wallet: '${wallet}', request, mode }).then(say, (error) => say(error.message));`;

async function startCommittee() {
  const nodes = await Promise.all(
    ISSUERS.map(() => Issuer.listen({ storage: 'memory', policy: 'open', threads: 0 })),
  );
  const issuers = nodes.map(({ card }) => card);
  const names = {
    committee: 'The two universities',
    issuers: Object.fromEntries(issuers.map(({ url }, k) => [url, ISSUERS[k]])),
    types: Object.fromEntries(TYPES.map(({ type }) => [type, { name: `${type} card` }])),
  };
  const [file] = await Promise.all(
    nodes.map((node) => node.generateKeys({ threshold: 2, issuers, credentials: TYPES, names })),
  );
  return { file, close: () => Promise.all(nodes.map((node) => node.close())) };
}

async function storedWallet(file): Promise<number[]> {
  const store = memoryStore();
  const wallet = await Wallet.open({ passphrase: PASSPHRASE, store });
  for (const [type, attributes, age] of CARDS) {
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() - age * DAY * 1000 });
    const committee = await Committee.connect(file);
    await wallet.request({ committee, type, attributes }).finally(() => vi.useRealTimers());
    committee.close();
  }
  return [...(await store.read())!];
}

export async function startNewspaper() {
  const { file, close } = await startCommittee();
  const blob = await storedWallet(file);
  const folder = mkdtempSync(join(tmpdir(), 'quorate-newspaper-'));
  await writeWallet(folder, file);
  const [wallet, site] = [
    await listenOnLoopback('localhost', 0),
    await listenOnLoopback('127.0.0.1', 0),
  ];
  const input = join(import.meta.dirname, '../../../packages/sdk/dist/site.js');
  const { output } = await build({ input, write: false, output: { minify: true } });
  const seen = { calls: [] as string[], answers: [] as unknown[] };
  const settings = { walletCoop: 'unsafe-none', isLate: false, isDown: false };

  wallet.serve(
    express().use(
      express.static(folder, { setHeaders: (res) => res.set(COOP, settings.walletCoop) }),
    ),
  );
  const memory = memoryRequestStore();
  const store = { ...memory, get: async (key) => (settings.isLate ? undefined : memory.get(key)) };
  const onVerified = ({ attributes }) => seen.answers.push(attributes);
  const requests = Object.fromEntries(
    Object.entries(ASKS).map(([name, ask]) => [name, { ask, onVerified }]),
  );
  site.serve(
    express()
      .use(helmet(), (req, res, next) => {
        if (req.path !== '/favicon.ico') seen.calls.push(req.path);
        if (settings.isDown) res.set('Access-Control-Allow-Origin', '*').redirect(307, '/echo');
        else next();
      })
      .use(expressSite({ origin: site.origin, trust: [file], store, requests }))
      .get('/', (req, res) => res.set(req.query.coop ? { [COOP]: req.query.coop } : {}).send(PAGE))
      .get('/site.js', (_, res) => res.type('js').send(output[0].code))
      .get('/page.js', (_, res) => res.type('js').send(pageScript(wallet.url))),
  );

  return {
    file,
    seen,
    settings,
    walletUrl: wallet.url,
    siteUrl: site.url,
    /** All that a page downloads of the SDK. */
    bundle: output.map((chunk) => chunk.code).join(''),
    /** Starts a test afresh, with the wallet in this profile. */
    async install(profile: BrowserContext): Promise<void> {
      Object.assign(settings, { walletCoop: 'unsafe-none', isLate: false, isDown: false });
      seen.answers.length = 0;
      await installWallet(profile, wallet.url, blob);
    },
    async close(): Promise<void> {
      await Promise.all([wallet.close(), site.close(), close()]);
      rmSync(folder, { recursive: true });
    },
  };
}
