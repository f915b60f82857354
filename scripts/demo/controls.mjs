// What the wallet page can ask of the demonstration. No deployed issuer or chain has any of it.

import express from 'express';

export const PATHS = { faucet: '/faucet', clock: '/clock' };

/** A router for the page at `origin`. A control throws a RangeError for a request at fault. */
export function controls({ origin, issuers, network, desk }) {
  const committee = issuers.file.keys.bbs.publicKey;
  const states = async () => ({ committee, online: await issuers.online() });
  const actions = {
    '/demo/issuers': ({ issuer, online }) => issuers.setOnline(issuer, online).then(states),
    '/demo/version': () => issuers.upgrade().then(() => issuers.file),
    '/demo/sightings': ({ nonce }) => issuers.sightings(nonce),
    '/demo/account': desk.standing,
    '/demo/orders': desk.order,
    [PATHS.faucet]: async (gift) => ({ transaction: await network.pay(gift) }),
    [PATHS.clock]: (span) => network.skip(span).then(() => ({})),
  };
  const router = express.Router().use((req, res, next) => {
    if ((req.get('Origin') ?? origin) === origin) return next();
    res.status(403).json({ error: "Only the wallet's own page may use the demo's controls." });
  });
  router
    .get('/demo/issuers', async (req, res) => res.json(await states()))
    .use(express.json({ limit: '1kb' }));
  // Only JSON is read: another site cannot send that without asking first, and this server never agrees.
  for (const [path, act] of Object.entries(actions))
    router.post(path, async ({ body = {} }, res) => res.json(await act(body)));
  return router.use((error, req, res, next) => {
    if (res.headersSent) return next(error);
    const status = error instanceof RangeError || error.expose ? 400 : 502;
    res.status(status).json({ error: error.shortMessage ?? error.message });
  });
}
