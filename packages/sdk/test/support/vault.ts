import { createHash } from 'node:crypto';

import { expect } from 'vitest';

import { Vault } from '../../src/vault/vault.js';

export const passphrase = 'correct horse';

/** A vault whose contents are a list. */
export const openList = (store, given = passphrase) =>
  Vault.open({ passphrase: given, store, create: () => [] });

export const append = (vault, item) => vault.update((list) => [...list, item]);

export const failure = (code, message = /./) => ({
  name: 'QuorateError',
  code,
  message: expect.stringMatching(message),
});

/** Edits an envelope and repairs its checksum, as someone who has the file but no key can. */
export function forge(blob, edit) {
  const body = Buffer.from(blob.subarray(0, -32));
  edit(body);
  return withChecksum(body);
}

export const withChecksum = (body) =>
  new Uint8Array(Buffer.concat([body, createHash('sha256').update(body).digest()]));
