// The types, constants and codecs that the build generates from the Rust.
// No public API: any release may change or remove any of this.

export {
  bbsCodecs,
  committeeCodecs,
  credentialsCodecs,
  issuerCodecs,
  revocationOrderCodec,
  signedOrderCodec,
} from '../generated/codecs.js';
export * from '../generated/types.js';
export { prepareCall } from '../runtime/call.js';
export type { BindingCodecs } from '../runtime/codec.js';
