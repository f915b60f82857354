import { collectDefaultMetrics, Counter, Gauge, Histogram, Registry } from 'prom-client';

import type { Summary } from '../../store/types.js';
import type { IssuerEvent } from '../../types/events.js';
import type { IssuerStatus } from '../../types/status.js';
import type { LogOutput } from './log-output.js';

export class Metrics {
  readonly #registry = new Registry();
  readonly contentType: string = this.#registry.contentType;

  readonly #requests = new Counter(
    this.#named('requests_total', 'Requests answered.', 'kind', 'outcome'),
  );
  readonly #latency = new Histogram({
    ...this.#named('request_duration_seconds', 'Time to answer a request.', 'kind'),
    buckets: [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60],
  });
  readonly #turnedAway = new Counter(
    this.#named('turned_away_total', 'Sockets and requests that a limit kept out.', 'cause'),
  );
  readonly #links = this.#gauge('link_up', 'Whether a link is up.', 'issuer', 'replica');
  readonly #ceremony = this.#gauge('ceremony_state', 'The latest ceremony.', 'kind', 'state');
  readonly #ready = this.#gauge('ready', 'Whether the node can issue.');
  readonly #enrolmentReady = this.#gauge('enrolment_ready', 'Whether a new account can enrol.');
  readonly #enrolmentQuorum = this.#gauge('enrolment_quorum', 'Issuers that an enrolment takes.');
  readonly #refusals = this.#gauge('refusals', 'Settings for which the node refuses requests.');
  readonly #bans = this.#gauge('bans', 'Banned peers.');
  readonly #epoch = this.#gauge('epoch', 'The current epoch, or 0 before key generation.');
  readonly #age = this.#gauge('epoch_age_seconds', 'Time since this node entered the epoch.');
  readonly #connections = this.#gauge('connections', "Wallets' open sockets.");
  readonly #sessions = this.#gauge('sessions', 'Requests in progress.');
  readonly #clock = this.#gauge(
    'clock_offset_seconds',
    "How far this node's clock is ahead of the others', or 0 if it is right.",
  );
  readonly #peerClocks = this.#gauge(
    'link_clock_offset_seconds',
    "How far a peer's clock is ahead of this node's, or 0 if they agree.",
    'issuer',
    'replica',
  );
  readonly #droppedLines = new Counter(
    this.#named('log_lines_dropped_total', 'Lines of the log that could not be written.'),
  );

  constructor(private readonly log: Pick<LogOutput, 'dropped'>) {
    collectDefaultMetrics({ register: this.#registry });
  }

  count(event: IssuerEvent): void {
    if (event.type === 'turned-away') this.#turnedAway.inc({ cause: event.cause });
    if (event.type !== 'request') return;
    this.#requests.inc({ kind: event.kind, outcome: event.outcome });
    this.#latency.observe({ kind: event.kind }, event.milliseconds / 1000);
  }

  render(status: IssuerStatus, { head, bans, order }: Summary): Promise<string> {
    this.#links.reset();
    this.#peerClocks.reset();
    for (const { issuer, replica, state, clockOffset = 0 } of status.links) {
      this.#links.set({ issuer, replica }, Number(state === 'up'));
      this.#peerClocks.set({ issuer, replica }, clockOffset);
    }
    this.#clock.set(status.clockOffset ?? 0);
    this.#droppedLines.reset();
    this.#droppedLines.inc(this.log.dropped);
    this.#ceremony.reset();
    if (order) this.#ceremony.set({ kind: order.kind, state: order.state }, 1);
    this.#ready.set(Number(status.ready));
    const { needed = 0, available = 0 } = status.enrolment ?? {};
    this.#enrolmentReady.set(Number(status.ready && available >= needed));
    this.#enrolmentQuorum.set(needed);
    this.#refusals.set(status.refusals.length);
    this.#bans.set(bans.length);
    this.#epoch.set(status.epoch ?? 0);
    this.#age.set(head ? (Date.now() - head.since) / 1000 : 0);
    this.#connections.set(status.connections);
    this.#sessions.set(status.sessions);
    return this.#registry.metrics();
  }

  #gauge(name: string, help: string, ...labelNames: string[]): Gauge {
    return new Gauge(this.#named(name, help, ...labelNames));
  }

  #named(
    name: string,
    help: string,
    ...labelNames: string[]
  ): { name: string; help: string; labelNames: string[]; registers: Registry[] } {
    return { name: `quorate_${name}`, help, labelNames, registers: [this.#registry] };
  }
}
