import { createServer } from 'node:http';

import { listenOn } from '@quorate/sdk/internal/node';

import { invalid } from '../../errors.js';
import type { Summary } from '../../store/types.js';
import type { IssuerStatus } from '../../types/status.js';
import { formatAddress, type Address } from '../config/address.js';
import type { Metrics } from './metrics.js';

export interface Monitor {
  url: string;
  close(): void;
}

/** Serves /metrics, /health and /ready from memory, so that they answer while the store does not. */
export async function startMonitor(
  address: Address,
  metrics: Metrics,
  look: () => { status: IssuerStatus; summary: Summary },
): Promise<Monitor> {
  const server = createServer((request, response) => {
    const reply = (code: number, body: string, type = 'application/json'): void =>
      void response.writeHead(code, { 'content-type': type }).end(body);
    const { status, summary } = look();
    const { state, ready, storage, enrolment, clockOffset } = status;
    const replyWithState = (ok: boolean): void =>
      reply(ok ? 200 : 503, JSON.stringify({ state, ready, storage, enrolment, clockOffset }));
    const [route] = (request.url ?? '').split('?');
    if (route === '/health') return replyWithState(state !== 'closing');
    if (route === '/ready') return replyWithState(ready);
    if (route !== '/metrics') return reply(404, 'Use /metrics, /health or /ready.\n', 'text/plain');
    metrics.render(status, summary).then(
      (text) => reply(200, text, metrics.contentType),
      () => reply(500, '', 'text/plain'),
    );
  });
  const bound = await listenOn(server, address.host, address.port).catch(({ cause }: Error) => {
    const { code } = cause as NodeJS.ErrnoException;
    throw invalid(
      `monitoring cannot use ${formatAddress(address)} (${code}). Choose another address, or off.`,
    );
  });
  return { url: `http://${bound}`, close: () => server.close().closeAllConnections() };
}
