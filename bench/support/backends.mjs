// The builds of our Rust core. The paper's evaluation gives each a column and a line in its plots.

import * as bbsPlus from '@quorate/sdk/bbs-plus';
import { credentials } from '@quorate/sdk/internal';

import { issuerArea } from '../../packages/issuer/dist/engine.js';

/** `issuer` and `wallet` resolve to something with the `call` of those bindings. */
export const backends = {
  WebAssembly: {
    issuer: () => issuerArea.instantiate(),
    wallet: () => credentials.shared(),
    bbsPlus,
  },
};
