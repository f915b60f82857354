// Deriving a key from a secret is slow on purpose, and most tests only need some key. Those about
// storage keep the real costs, and their fixtures open with no others.

import { createHash } from 'node:crypto';
import { createRequire } from 'node:module';

import { expect } from 'vitest';

import { vaultModule } from '../../packages/sdk/src/wasm/vault.js';

const REAL_SCRYPT = /\/(backups|store|store-formats|stored-\w+)\.test/;
/** Files whose wallets no fixture, browser or other process shares. */
const CHEAP_ARGON2 = [
  /issuer\/test\/(?!stored)/,
  /sdk\/test\/(abort|credential-(?!browser)\w+|newer-issuer|openid4vp|passkey|progress)\.test/,
  /sdk\/test\/(renewal|site|site-express|tickets|wallet-contents)\.test/,
  /swap\/test\/(abort|recovery|swap-backup|swap-faults)\.test/,
];

const path = expect.getState().testPath!;
if (!REAL_SCRYPT.test(path)) {
  const require = createRequire(import.meta.url);
  const preload = require.resolve('./cheap-scrypt.cjs');
  require(preload);
  const { NODE_OPTIONS = '' } = process.env;
  const option = `--require ${JSON.stringify(preload)}`;
  if (!NODE_OPTIONS.includes(option)) process.env.NODE_OPTIONS = `${NODE_OPTIONS} ${option}`;
}
// An earlier file in this process may have set it. If that was skipped, none of its hooks ran.
delete vaultModule.call;
if (CHEAP_ARGON2.some((pattern) => pattern.test(path))) {
  vaultModule.call = async (_, ...args) =>
    new Uint8Array(
      createHash('sha256')
        .update(JSON.stringify(args.map(String)))
        .digest(),
    );
}
