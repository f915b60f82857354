// The wallet's side of a redirect: reading a site's link, and posting the answer.

import { QuorateError } from '@quorate/sdk';
import fc from 'fast-check';
import { expect, test } from 'vitest';

import { postAnswer } from '../src/site/from-link.js';
import { readLink, writeLink } from '../src/site/protocol.js';
import { origin, refusal } from './support/credentials.js';
import { listen, RESPONSE } from './support/site.js';

const linkTo = (uri, client = `redirect_uri:${uri}`) =>
  `#/present?${new URLSearchParams({ client_id: client, response_uri: uri, state: 's', request: '{}' })}`;

test.each([
  ['another path', linkTo(`${origin}/echo`)],
  ['a query', linkTo(`${origin}${RESPONSE}?to=a`)],
  ['a path that goes up', linkTo(`${origin}${RESPONSE}/../../../echo`)],
  ['a user name', linkTo(`https://bank.example@shop.example${RESPONSE}`)],
  ['plain http', linkTo(`http://shop.example${RESPONSE}`)],
  ['another client', linkTo(origin + RESPONSE, `redirect_uri:https://other.example${RESPONSE}`)],
  ['two addresses', `${linkTo(origin + RESPONSE)}&response_uri=https://other.example${RESPONSE}`],
  ['too many characters', linkTo(origin + RESPONSE) + ' '.repeat(2 ** 16)],
])('refuses a link with %s', async (_, link) => {
  expect(readLink(linkTo(origin + RESPONSE)).origin).toBe(origin);
  await refusal(() => readLink(link), 'malformed');
});

test('reads back any link, and takes from a changed one only the origin that gets the answer', () => {
  const text = fc.fullUnicodeString({ minLength: 1 });
  const property = fc.property(
    fc.domain(),
    text,
    text,
    fc.nat(),
    fc.string(),
    (host, state, json, at, added) => {
      const link = { origin: `https://${host}`, state, json };
      const written = writeLink(link);
      expect(readLink(new URL(written, origin).hash)).toEqual(link);
      const cut = 10 + (at % (written.length - 10));
      const changed = written.slice(0, cut) + added + written.slice(cut + 1);
      let found;
      try {
        found = readLink(changed).origin;
      } catch (error) {
        return void expect(error).toBeInstanceOf(QuorateError);
      }
      expect(found).toBe(link.origin);
    },
  );
  fc.assert(property, { seed: 17, numRuns: 300 });
});

test('follows no redirect, and returns only to a page of the site', async () => {
  const paths: string[] = [];
  let reply;
  const own = await listen(() => (request, response) => {
    paths.push(request.url);
    response.writeHead(reply.status ?? 200, { location: '/echo' }).end(reply.body);
  });
  const answer = (next) => (
    (reply = next),
    postAnswer({ origin: own, state: 's', json: '' }, {} as never)
  );
  const naming = (uri, more?) => ({ body: JSON.stringify({ redirect_uri: uri, more }) });
  await refusal(answer({ status: 307 }), 'unreachable');
  expect(paths).toEqual([RESPONSE]);
  expect(await answer(naming(`${own}/back`))).toBe(`${own}/back`);
  for (const uri of [
    'https://other.example/',
    `${own}0/`,
    `${own}@other.example/`,
    'javascript:0',
    '/back',
  ])
    await refusal(answer(naming(uri)), 'refused');
  await refusal(answer(naming(`${own}/back`, 'a'.repeat(10_000))), 'refused');
  for (const [status, code] of [
    [400, 'refused'],
    [410, 'unknown-request'],
    [429, 'busy'],
    [503, 'busy'],
  ])
    await refusal(answer({ ...naming(`${own}/back`), status }), code);
  const property = fc.asyncProperty(fc.oneof(fc.json(), fc.string()), async (body) => {
    await refusal(answer({ body }), 'refused');
  });
  await fc.assert(property, { seed: 17, numRuns: 40 });
});
