// Preloaded into tests and the processes that they start: see cheap-keys.ts.

const crypto = require('node:crypto');

const { scrypt } = crypto;
crypto.scrypt = (secret, salt, length, costs, done) =>
  scrypt(secret, salt, length, { ...costs, N: 16 }, done);
require('node:module').syncBuiltinESMExports();
