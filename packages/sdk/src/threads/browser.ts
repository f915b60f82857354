// `#threads` outside Node, where a proof is checked like any other call.

export { credentials as verifying } from '../wasm/verifier.js';
