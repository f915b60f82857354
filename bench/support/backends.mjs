// The builds of our Rust core. The paper's evaluation gives each a column and a line in its plots.
// Each has modules of its own, so that QUORATE_BACKEND cannot put one under the other's name.

import * as bbsPlus from '@quorate/sdk/bbs-plus';
import {
  bbsCodecs,
  committeeCodecs,
  credentialsCodecs,
  issuerCodecs,
} from '@quorate/sdk/internal/boundary';
import {
  WasmModule,
  chooseAddon,
  credentials,
  credentialsBuild,
  credentialsRevision,
} from '@quorate/sdk/internal/runtime';

import * as issuerBuild from '../../packages/issuer/dist/generated/issuer.js';

const ISSUER_MODULE = new URL('../../packages/issuer/dist/wasm.js', import.meta.url).href;

function backend(wanted) {
  const wasm = ({ build, revision }, codecs, beside) =>
    new WasmModule(build, { ...committeeCodecs, ...codecs }, () =>
      chooseAddon(build.name, revision, { beside, wanted }),
    );
  const [issuer, wallet] = [
    wasm(issuerBuild, issuerCodecs, ISSUER_MODULE),
    wasm(
      { build: credentialsBuild, revision: credentialsRevision },
      { ...bbsCodecs, ...credentialsCodecs },
    ),
  ];
  // The public API has one module for the whole process, so each call borrows ours while it runs.
  const redirect = (name) => async (options) => {
    credentials.call = (...args) => wallet.call(...args);
    try {
      return await bbsPlus[name](options);
    } finally {
      delete credentials.call;
    }
  };
  return {
    issuer: () => issuer.instantiate(),
    wallet: () => wallet.shared(),
    bbsPlus: Object.fromEntries(
      ['generateKeyPair', 'sign', 'verify'].map((name) => [name, redirect(name)]),
    ),
  };
}

/** `issuer` and `wallet` resolve to something with the `call` of those bindings. */
export const backends = { WebAssembly: backend('wasm'), Native: backend('native') };
