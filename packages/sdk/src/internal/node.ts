// What the servers and commands of the other Quorate packages share. It runs in Node alone.
// No public API: any release may change or remove any of this.

export { forwardedAddress, isLoopback, networkOf } from '../node/address.js';
export { endpointOptions, listenOn, refuseHttp } from '../node/server.js';
export * from '../node/terminal.js';
export { type Rate, TokenBucket } from '../node/token-bucket.js';
export { messageOf } from '../runtime/errors.js';
