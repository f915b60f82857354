import { collectDefaultMetrics, Counter, Gauge, Histogram, Registry } from 'prom-client';

import type { Summary } from '../../store/types.js';
import type { IssuerEvent } from '../../types/events.js';
import type { IssuerStatus } from '../../types/status.js';
import type { LogOutput } from './log-output.js';

export class Metrics {
  /** What adds up over the life of the process. */
  readonly #totals = new Registry();
  readonly contentType: string = this.#totals.contentType;

  readonly #requests = new Counter(
    named(this.#totals, 'requests_total', 'Requests answered.', 'kind', 'outcome'),
  );
  readonly #latency = new Histogram({
    ...named(this.#totals, 'request_duration_seconds', 'Time to answer a request.', 'kind'),
    buckets: [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60],
  });
  readonly #turnedAway = new Counter(
    named(
      this.#totals,
      'turned_away_total',
      'Sockets and requests that a limit kept out.',
      'cause',
    ),
  );

  constructor(private readonly log: Pick<LogOutput, 'dropped'>) {
    collectDefaultMetrics({ register: this.#totals });
  }

  count(event: IssuerEvent): void {
    if (event.type === 'turned-away') this.#turnedAway.inc({ cause: event.cause });
    if (event.type !== 'request') return;
    this.#requests.inc({ kind: event.kind, outcome: event.outcome });
    this.#latency.observe({ kind: event.kind }, event.milliseconds / 1000);
  }

  /** The gauges are made anew each time, so that none keeps a link or a ceremony that is over. */
  render(status: IssuerStatus, { head, bans, order }: Summary): Promise<string> {
    const current = new Registry();
    const gauge = (name: string, help: string, ...labels: string[]): Gauge =>
      new Gauge(named(current, name, help, ...labels));

    const links = gauge('link_up', 'Whether a link is up.', 'issuer', 'replica');
    const peerClock = "How far a peer's clock is ahead of this node's, or 0 if they agree.";
    const peerClocks = gauge('link_clock_offset_seconds', peerClock, 'issuer', 'replica');
    for (const { issuer, replica, state, clockOffset = 0 } of status.links) {
      links.set({ issuer, replica }, Number(state === 'up'));
      peerClocks.set({ issuer, replica }, clockOffset);
    }
    const ceremony = gauge('ceremony_state', 'The latest ceremony.', 'kind', 'state');
    if (order) ceremony.set({ kind: order.kind, state: order.state }, 1);

    const { ready, epoch = 0, clockOffset = 0 } = status;
    const { needed = 0, available = 0 } = status.enrolment ?? {};
    const canEnrol = ready && available >= needed;
    const age = head ? (Date.now() - head.since) / 1000 : 0;
    const ownClock = "How far this node's clock is ahead of the others', or 0 if it is right.";
    gauge('ready', 'Whether the node can issue.').set(Number(ready));
    gauge('enrolment_ready', 'Whether a new account can enrol.').set(Number(canEnrol));
    gauge('enrolment_quorum', 'Issuers that an enrolment takes.').set(needed);
    gauge('refusals', 'Settings for which the node refuses requests.').set(status.refusals.length);
    gauge('bans', 'Banned peers.').set(bans.length);
    gauge('epoch', 'The current epoch, or 0 before key generation.').set(epoch);
    gauge('epoch_age_seconds', 'Time since this node entered the epoch.').set(age);
    gauge('connections', "Wallets' open sockets.").set(status.connections);
    gauge('sessions', 'Requests in progress.').set(status.sessions);
    gauge('clock_offset_seconds', ownClock).set(clockOffset);
    if (status.revocation) {
      const { listed = 0, head = 0 } = status.revocation;
      gauge('revocation_listed', 'Handles in the list of revoked cards.').set(listed);
      gauge('revocation_head_age_seconds', 'The age of the head that the node serves.').set(
        (Date.now() - head) / 1000,
      );
    }
    const dropped = 'Lines of the log that could not be written.';
    new Counter(named(current, 'log_lines_dropped_total', dropped)).inc(this.log.dropped);
    return Registry.merge([current, this.#totals]).metrics();
  }
}

function named(registry: Registry, name: string, help: string, ...labelNames: string[]) {
  return { name: `quorate_${name}`, help, labelNames, registers: [registry] };
}
