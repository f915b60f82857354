// An example to copy: a site that lets adults in, and knows them again by pseudonym.
// In production, serve it over HTTPS (behind a proxy, set Express's `trust proxy`), and keep the
// sessions and the customers in a database.

import { randomBytes } from 'node:crypto';
import { fileURLToPath } from 'node:url';

import { expressSite } from '@quorate/sdk/site/express';
import express from 'express';
import session from 'express-session';
import helmet from 'helmet';

const REFRESH_MS = 5 * 60_000;

/**
 * Gives a request handler, which has the site kit's `refresh`. `origin` is the shop's own,
 * `wallet` is the address of the visitor's wallet, and `trust` lists the files of the committees
 * whose cards it accepts. `revocation` can name mirrors of their lists.
 */
export function createShop({ origin, wallet, trust, revocation }) {
  const customers = new Map();
  const app = express();
  app.use(helmet(), express.static(fileURLToPath(new URL('dist', import.meta.url))));
  app.use(
    session({
      secret: randomBytes(32).toString('hex'),
      resave: false,
      saveUninitialized: false,
      cookie: { sameSite: 'lax', secure: origin.startsWith('https:') },
    }),
  );

  const ask = () => ({
    type: 'id-card',
    purpose: 'We sell only to adults, and deliver by country.',
    disclose: ['nickname', 'country'],
    selfAsserted: ['nickname'], // Visitors make it up, and no issuer checks it.
    prove: { birthDate: { max: yearsAgo(18) } },
    pseudonym: true,
  });
  const onVerified = ({ attributes, selfAsserted, pseudonym }, req) => {
    const visits = (customers.get(pseudonym)?.visits ?? 0) + 1;
    customers.set(pseudonym, { ...attributes, ...selfAsserted, pseudonym, visits });
    req.session.pseudonym = pseudonym;
  };
  const article = {
    ask: () => ({
      type: 'id-card',
      purpose: 'Everyone may read three articles a month.',
      ticket: { scope: 'Free articles', limit: 3, from: monthStart(0), until: monthStart(1) },
    }),
    // Without `onePerAccount`, a reader could get three more with each new wallet.
    onVerified: ({ onePerAccount }, req) => void (req.session.mayRead = onePerAccount),
  };
  // A QR code can be relayed to somebody else, so it is offered only where no account is at stake.
  const articleByPhone = { ...article, openid4vp: { crossDevice: true } };
  const delivery = {
    ask: { type: 'resident-pass', disclose: ['country'] },
    openid4vp: { crossDevice: true, format: 'ldp_vc' },
    onVerified: ({ attributes }, req) => void (req.session.deliverTo = attributes.country),
  };
  const site = expressSite({
    origin,
    trust,
    revocation,
    requests: {
      'sign-in': { ask, onVerified },
      article,
      'article-by-phone': articleByPhone,
      delivery,
    },
  });
  app.use(site);

  // By the clock, so that the issuers cannot tell when a visitor came. After a failure, the last
  // list of revoked cards serves for up to a day.
  const refresh = () => site.refresh().catch(console.error);
  setInterval(refresh, REFRESH_MS).unref();
  void refresh();

  app.post('/api/article', (req, res) => {
    if (!req.session.mayRead) return res.sendStatus(403);
    req.session.mayRead = false;
    res.json({
      text: 'Here is your free article. Its ticket says nothing of any other that you have spent.',
    });
  });

  app.get('/api/visitor', (req, res) => {
    res.set('Cache-Control', 'no-store');
    res.json({
      wallet,
      customer: customers.get(req.session.pseudonym),
      deliverTo: req.session.deliverTo,
    });
  });
  // No other site can make a browser send a DELETE.
  app.delete('/api/visitor', (req, res) => req.session.destroy(() => res.json({ wallet })));
  return Object.assign(app, { refresh: site.refresh });
}

/** Today's date that many years ago, as YYYY-MM-DD. That year may have had no 29 February. */
function yearsAgo(years) {
  const today = new Date().toISOString();
  return `${today.slice(0, 4) - years}${today.slice(4, 10).replace('-02-29', '-02-28')}`;
}

/** The start of this month in UTC, or of a later one. */
function monthStart(later) {
  const now = new Date();
  return new Date(Date.UTC(now.getUTCFullYear(), now.getUTCMonth() + later));
}
