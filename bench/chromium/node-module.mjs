// Stands in for `node:module`, by which bbs-libraries.mjs looks at pairing-crypto's instance.

import instantiate from '@mattrglobal/pairing-crypto/lib/web/index.js';

const __wasm = await instantiate();

export const createRequire = () => () => ({ __wasm });
