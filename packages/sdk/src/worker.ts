// Runs the SDK's cryptography in a worker, so that the page never freezes.

export type { WorkerPort } from './worker/messages.js';
export { serveWorker } from './worker/serve.js';
export { useWorker } from './worker/use.js';
