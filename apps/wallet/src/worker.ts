import { serveWorker } from '@quorate/sdk/worker';

serveWorker();
