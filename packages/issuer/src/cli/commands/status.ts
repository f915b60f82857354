import type { CommitteeFile } from '@quorate/sdk';
import { say } from '@quorate/sdk/internal/node';

import { configuredBackup } from '../../member/backups.js';
import { describeOffset } from '../../member/clocks.js';
import { cardOf } from '../../member/identity.js';
import { RELEASE, UNKNOWN_RELEASE } from '../../release.js';
import type { Store } from '../../store/store.js';
import { numberAmong, signingKey } from '../../types/card.js';
import { isUnderWay } from '../../types/order.js';
import type { IssuerStatus, RevocationStatus } from '../../types/status.js';
import { issuerModule } from '../../wasm.js';
import { describeBackup } from '../config/backup-path.js';
import type { Config } from '../config/config.js';
import { formatDuration } from '../config/duration.js';
import { committeeOf, runningReplicas, withStore } from '../config/storage.js';
import { sayJson } from '../io/terminal.js';
import { formatFingerprint } from '../proposals/proposal-file.js';
import { quotaBound } from '../proposals/quota.js';
import { addressesOf, describeProgress } from '../proposals/summary.js';
import { describeBan, listBans } from './bans.js';

/** What `status --json` prints. */
type Report = Awaited<ReturnType<typeof gather>>;

const NEWER = 'down, as it runs a newer release (unsupported-version). Update @quorate/issuer';
const STATES = {
  new: 'in no committee yet',
  member: 'a member, with its share',
  'lost-share': 'a member without its share (lost-share). Ask the others to propose a --repair',
  retired: 'a member no longer (retired)',
};

export async function status(config: Config, { json }: { json?: boolean }): Promise<void> {
  const report = await withStore(config, (store) => gather(config, store));
  if (json) sayJson(report);
  else say(...render(report, config));
}

async function gather(config: Config, store: Store) {
  const { head, shares, order } = await store.summary();
  const file = await committeeOf(store);
  const card = await cardOf(store, config);
  const running = await runningReplicas(store);
  const issuer = numberAmong(file?.issuers ?? [], card) || undefined;
  const hasShare = shares.some(({ digest }) => digest === head?.digest);
  const first = running.find(({ replica }) => replica === 1);
  const own = running.find(({ replica }) => replica === config.replica);
  return {
    state: !head ? 'new' : !issuer ? 'retired' : hasShare ? 'member' : 'lost-share',
    key: signingKey(card.identity),
    issuer,
    epoch: head?.epoch,
    since: head && new Date(head.since).toISOString(),
    threshold: file?.threshold,
    members: (file?.issuers ?? []).map(({ url, replicas = [], identity }, index) => ({
      issuer: index + 1,
      url,
      replicas,
      key: signingKey(identity),
      release: releaseOf(index + 1, issuer, running),
    })),
    replicas: [config.url, ...config.replicas].map((_, index) => {
      const reported = running.find(({ replica }) => replica === index + 1);
      return { replica: index + 1, running: reported !== undefined, ...reported };
    }),
    // If this replica is not running, what it would use in the command's environment.
    backend: own?.backend ?? (await issuerModule.backend()),
    ceremony: order && {
      kind: order.kind,
      state: order.state,
      fingerprint: order.fingerprint,
      progress: order.state === 'done' ? undefined : order.progress,
      failure: order.failure,
    },
    backup: first?.backup ?? configuredBackup(config.storage.backup),
    bans: await listBans(store),
    issued: await store.counts(),
    quotas: file ? quotasOf(config, file) : [],
  } as const;
}

/** Replicas of one issuer can differ during an upgrade, and then all their releases are named. */
function releaseOf(member: number, self: number | undefined, running: IssuerStatus[]): string {
  if (member === self && running.length === 0) return RELEASE;
  const links = running.flatMap(({ links }) => links).filter(({ issuer }) => issuer === member);
  // A replica of 0.1.0 reports no releases.
  const sources: { release?: string }[] = member === self ? running : links;
  const known = sources.flatMap(({ release = UNKNOWN_RELEASE }) =>
    release === UNKNOWN_RELEASE ? [] : release,
  );
  return [...new Set(known)].join(', ') || UNKNOWN_RELEASE;
}

/** `bound` is what an account can get if all are honest and linked, and `worstBound` if t − 1 are corrupt. */
function quotasOf({ quotas = {} }: Config, file: CommitteeFile) {
  const { types = {}, ...kinds } = quotas;
  const named = Object.entries(types).map(([type, quota]) => [`types.${type}`, quota] as const);
  return [...Object.entries(kinds), ...named].map(([name, quota]) => ({
    name,
    ...quota,
    bound: quota.limit,
    worstBound: quotaBound(file, quota.limit, file.threshold - 1),
  }));
}

function render(report: Report, config: Config): string[] {
  const { state, key, issuer, epoch, since, threshold = 1 } = report;
  const { members, backend, bans, quotas } = report;
  const age = since && formatDuration((Date.now() - Date.parse(since)) / 1000);
  const rows: Record<string, string[]> = {
    Node: [`${issuer ? `issuer ${issuer}, ` : ''}${STATES[state]}`, `key ${key}`],
    Epoch: age ? [`${epoch}, for ${age}; any ${threshold} of ${members.length} sign`] : [],
    Members: members.map(
      (member) => `${member.issuer}  ${addressesOf(member)}  release ${member.release}`,
    ),
    Replicas: report.replicas.flatMap(describeReplica),
    Backend: [backend.name === 'native' ? 'native' : `wasm. ${backend.reason}`],
    Ceremony: describeCeremony(report),
    Backup: describeBackup(config, report.backup),
    Bans: bans.length > 0 ? bans.map(describeBan) : ['none'],
    Issued: [
      Object.entries(report.issued)
        .map(([name, count]) => `${name} ${count}`)
        .join(', '),
    ],
    Quotas: quotas.map(
      ({ name, limit, period, worstBound }) =>
        `${name}: ${limit}${period ? ` in ${formatDuration(period, true)}` : ''} for the committee, or at worst ${worstBound} with ${threshold - 1} corrupt`,
    ),
  };
  return Object.entries(rows).flatMap(([label, lines]) =>
    lines.map((line, index) => `${(index === 0 ? label : '').padEnd(10)}${line}`),
  );
}

function describeReplica(report: Report['replicas'][number]): string[] {
  const { replica, running, ready, storage, sessions, connections, links = [] } = report;
  const { enrolment, refusals = [], clockOffset, revocation } = report;
  if (!running) return [`${replica}  not running`];
  return [
    `${replica}  ${ready ? 'ready' : 'not ready'}, storage ${storage}, ${connections} connections, ${sessions} requests`,
    ...(clockOffset
      ? [`   its clock is ${describeOffset(clockOffset)} the other issuers'. Set it`]
      : []),
    ...(enrolment ? [`   ${describeEnrolment(enrolment)}`] : []),
    ...(revocation ? [`   ${describeList(revocation)}`] : []),
    ...refusals.map((refusal) => `   refuses requests: ${refusal}`),
    ...links.map(
      (link) =>
        `   link to issuer ${link.issuer}, replica ${link.replica}: ${link.state === 'unsupported-version' ? NEWER : link.state}${link.clockOffset ? `, but its clock is ${describeOffset(link.clockOffset)} ours` : ''}`,
    ),
  ];
}

function describeList({ listed, head }: RevocationStatus): string {
  if (head === undefined) return 'has no revocation list for verifiers yet';
  const age = formatDuration(Math.max(0, Date.now() - head) / 1000);
  const length = listed === undefined ? '' : `, with ${listed} listed`;
  return `serves a revocation list that is ${age} old${length}`;
}

function describeEnrolment({ needed, available }: NonNullable<IssuerStatus['enrolment']>): string {
  const counts = `that takes ${needed} issuers, and ${available} are available`;
  return `${available < needed ? 'cannot enrol' : 'can enrol'} new accounts: ${counts}`;
}

function describeCeremony({ ceremony, state: nodeState, replicas }: Report): string[] {
  if (!ceremony) return [nodeState === 'new' ? 'none. Next: "quorate approve" a proposal' : 'none'];
  const { kind, state, fingerprint, progress, failure } = ceremony;
  const abandoned = isUnderWay(ceremony) && !replicas[0]?.running;
  const due = abandoned || state === 'approved' || state === 'failed';
  return [
    `${kind} ${state}${abandoned ? ', but the node has stopped' : ''}${due ? `. Next: "quorate ${kind}"` : ''}`,
    ...(state === 'running' && progress ? [describeProgress(progress)] : []),
    ...(failure ? [failure.message] : []),
    ...(fingerprint && state !== 'done' ? [`fingerprint ${formatFingerprint(fingerprint)}`] : []),
  ];
}
