// A browser and a wallet, as far as a site's server can see them.

import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';

import { defineCredential } from '@quorate/sdk';
import { expect, onTestFinished } from 'vitest';

import { readLink } from '../../src/site/protocol.js';
import { WORDS } from '../../src/site/words.js';
import { newWallet, startIssuers } from './credentials.js';

export const RESPONSE = '/.well-known/quorate/response';
export const pass = defineCredential({
  type: 'pass',
  attributes: { name: 'string', photo: 'bytes', year: 'integer' },
});
export const values = { name: 'Test Holder', photo: Uint8Array.of(0, 255, 7), year: 3 };
export const ask = { type: pass, disclose: ['name', 'photo'], pseudonym: true };

/** A wallet with a pass, and what a site must trust to accept it. */
export async function passHolder() {
  const [issuers, wallet] = [await startIssuers([pass], { size: 2 }), await newWallet()];
  await wallet.request({ committee: issuers.committee, type: pass, attributes: values });
  await issuers.close();
  return { trust: [issuers.file], wallet };
}

export type Send = (request: Request) => Promise<Response>;

/** Posts a form to one of the handler's paths. */
export function post(send: Send, origin: string, step: string, fields, headers = {}) {
  const init = { method: 'POST', body: new URLSearchParams(fields), headers };
  return send(new Request(`${origin}/.well-known/quorate/${step}`, init));
}

/** One browser, with its cookies. */
export function newVisitor(send: Send, origin: string, cookies = new Map<string, string>()) {
  const cookie = () => [...cookies].map((pair) => pair.join('=')).join('; ');
  async function call(step: string, fields, headers = {}) {
    const response = await post(send, origin, step, fields, {
      origin,
      cookie: cookie(),
      ...headers,
    });
    for (const line of response.headers.getSetCookie()) {
      const [, name, value] = /^([^=]+)=([^;]*)/.exec(line)!;
      if (value) cookies.set(name, value);
      else cookies.delete(name);
    }
    return response;
  }
  return {
    cookies,
    cookie,
    call,
    async ask(name: string, mode = 'popup') {
      const response = await call('request', { name, mode, page: `${origin}/page?a=1#b` });
      return readLink((await response.json()).fragment);
    },
    /** Does what the return page at this address does. */
    finish: (address: string) => call('finish', new URL(address).hash.slice(1)),
  };
}

/** Posts the wallet's answer, and gives the return page's address. */
export async function answerLink(send: Send, wallet, { origin, state, json }): Promise<string> {
  const presentation = JSON.stringify(await wallet.present(json, { origin }));
  return (await (await post(send, origin, 'response', { state, presentation })).json())
    .redirect_uri;
}

/** Serves on loopback until the test ends, and gives the origin. */
export async function listen(handlerFor) {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const own = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  server.on('request', handlerFor(own));
  return own;
}

export async function expectRefusal(reply, status, code) {
  const response = await reply;
  expect([response.status, await response.json()]).toEqual([
    status,
    { code, message: WORDS[code] },
  ]);
}
