// The example shop and the static wallet, for a committee whose list of revoked accounts is long.

import { randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { Issuer } from '@quorate/issuer';
import { Committee, memoryStore, Wallet } from '@quorate/sdk';
import { expressSite } from '@quorate/sdk/site/express';
import express from 'express';
import helmet from 'helmet';
import { build } from 'rolldown';

import { writeWallet } from '../../../packages/issuer/src/cli/wallet/site.js';
import { openStore } from '../../../packages/issuer/src/store/store.js';
import { issuerModule } from '../../../packages/issuer/src/wasm.js';
import { now, wholeKey } from '../../../packages/issuer/test/support/revocation.js';
import { idCard, names, residentPass } from '../../../scripts/demo/id-card.mjs';
import { listenOnLoopback } from '../../../scripts/demo/loopback.mjs';
import { launchChromium } from '../../../test/support/index.js';
import { createShop } from '../../shop/server.js';
import { installWallet, newProfile, PASSPHRASE } from './support.js';

export const LISTED = 10_000;
const policy = { signIn: ({ token }) => ({ account: token }), decide: () => true };
const STRICT = { directives: { requireTrustedTypesFor: ["'script'"], trustedTypes: ["'none'"] } };
const STRICT_PAGE = '<!doctype html><script type="module" src="page.js"></script><main></main>';

/** Gives the committee's file, a wallet with both cards, and the key with which to sign any head. */
async function issueCards(folder: string) {
  const nodes = await Promise.all(
    [1, 2].map(async (k) => {
      const [database, backup] = ['db', 'backup'].map((end) => join(folder, `${k}.${end}`));
      const storage = { database, backup, secret: randomBytes(32).toString('hex') };
      const issuer = await Issuer.listen({ policy, storage, threads: 0 });
      const store = async (work) => {
        const opened = await openStore(storage);
        return work(opened).finally(() => opened.close());
      };
      return { issuer, store };
    }),
  );
  const issuers = nodes.map(({ issuer }) => issuer.card);
  const terms = { threshold: 2, issuers, credentials: [idCard, residentPass], names };
  const [file] = await Promise.all(nodes.map(({ issuer }) => issuer.generateKeys(terms)));
  const store = memoryStore();
  const wallet = await Wallet.open({ passphrase: PASSPHRASE, store });
  const order = { committee: await Committee.connect(file), token: 'ada' };
  const attributes = { name: 'Ada', country: 'Portugal' };
  const more = { birthDate: '1990-05-17', nickname: 'ada' };
  await wallet.request({ ...order, type: 'id-card', attributes: { ...attributes, ...more } });
  await wallet.request({ ...order, type: 'resident-pass', attributes });
  order.committee.close();
  const key = await wholeKey(nodes);
  await Promise.all(nodes.map(({ issuer }) => issuer.close()));
  return { file, key, blob: [...(await store.read())!] };
}

async function mirrorOf(key) {
  const handles = Array.from({ length: LISTED }, () =>
    Buffer.concat([Buffer.of(0), randomBytes(31)]),
  );
  const { file, digest } = await issuerModule.call('listBuild', handles);
  const head = await key.head(now(), digest);
  return (req, res) => res.end(req.url === '/revocation/head' ? head : file);
}

export async function startShop(chromium: string | undefined) {
  const folder = mkdtempSync(join(tmpdir(), 'quorate-shop-'));
  const [{ file, key, blob }, browser] = await Promise.all([
    issueCards(folder),
    launchChromium(chromium),
  ]);
  const servers = await Promise.all(
    ['localhost', '127.0.0.1', '127.0.0.1', '127.0.0.1'].map((host) => listenOnLoopback(host, 0)),
  );
  const [wallet, shop, other, mirror] = servers;
  await writeWallet(join(folder, 'wallet'), file);
  wallet.serve(express().use(express.static(join(folder, 'wallet'))));
  mirror.serve(await mirrorOf(key));
  const checks = { trust: [file], revocation: { urls: [mirror.origin] } };
  const app = createShop({ origin: shop.origin, wallet: wallet.url, ...checks });
  const calls = [] as { path: string; cookie?: string }[];
  shop.serve((req, res) => {
    calls.push({ path: req.url, cookie: req.headers.cookie });
    app(req, res);
  });

  // Another site, under Trusted Types. It also takes answers at `/other`, as a foreign verifier.
  const [verified, posts] = [[] as unknown[], [] as unknown[]];
  const ask = { type: 'resident-pass', disclose: ['country'] };
  const onVerified = ({ attributes }) => verified.push(attributes);
  const requests = {
    here: { ask, onVerified, openid4vp: {} },
    crossing: { ask, onVerified, openid4vp: { crossDevice: true } },
  };
  const input = join(import.meta.dirname, '../../../packages/sdk/dist/site/openid4vp.js');
  const { output } = await build({ input, write: false });
  const script = `import { askByOpenid4vp } from './kit.js';
    const element = document.querySelector('main');
    const how = location.search ? { request: 'crossing' } : { request: 'here', wallet: '${wallet.url}' };
    askByOpenid4vp({ ...how, element }).then(() => element.append('Verified'));`;
  other.serve(
    express()
      .use(helmet({ contentSecurityPolicy: STRICT }))
      .use(expressSite({ origin: other.origin, requests, ...checks }))
      .get('/', (_, res) => res.send(STRICT_PAGE))
      .get('/kit.js', (_, res) => res.type('js').send(output[0].code))
      .get('/page.js', (_, res) => res.type('js').send(script))
      .all('/other', express.urlencoded(), (req, res) => {
        posts.push(req.body);
        res.set('Access-Control-Allow-Origin', '*').json({});
      }),
  );

  return {
    origin: shop.origin,
    otherUrl: other.url,
    walletUrl: wallet.url,
    calls,
    verified,
    posts,
    /** The shop, in a profile that has no wallet. */
    async newScreen() {
      const page = await (await newProfile(browser)).newPage();
      await page.goto(shop.url);
      return page;
    },
    async newPhone() {
      const profile = await newProfile(browser);
      await installWallet(profile, wallet.url, blob);
      return profile.newPage();
    },
    async close(): Promise<void> {
      await Promise.all([browser, ...servers].map((each) => each.close()));
      rmSync(folder, { recursive: true });
    },
  };
}
