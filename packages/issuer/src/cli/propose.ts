import { checkProposal, type IssuerCard, type Plan } from '../ceremony/proposal.js';
import { planResharing, type Changes } from '../ceremony/resharing.js';
import { issuerModule } from '../wasm.js';
import { invalid } from '../errors.js';
import { cardOf, numberAmong } from '../member/card.js';
import { ancestorsIn } from '../member/history.js';
import type { Store } from '../store/types.js';
import type { Config } from './config.js';
import { configuredMarks } from './marks.js';
import { formatFingerprint, readCardFile, writeProposal } from './proposal-file.js';
import { changeRoster } from './roster.js';
import { committeeOf, withStore } from './storage.js';
import { proposalWarnings, summarise } from './summary.js';
import { say, UsageError, warn } from './terminal.js';
import { refuseUnclear } from './unclear.js';

export interface ProposeOptions {
  threshold?: number;
  add?: string[];
  remove?: number[];
  replace?: [number, string][];
  repair?: [number, string][];
  dealers?: number[];
  transfer?: number[];
  out: string;
}

type Types = Pick<Changes, 'credentials' | 'selfAsserted'>;

export function propose(config: Config, cards: string[], options: ProposeOptions): Promise<void> {
  return withStore(config, async (store) => {
    const planWith = (selfAsserted: Types['selfAsserted']): Promise<Plan> => {
      const types = { credentials: config.credentials, selfAsserted };
      return cards.length > 0
        ? founding(store, cards, types, options)
        : change(store, types, options);
    };
    // What the policy sees, and so what it leaves unchecked, depends on this node's new number.
    const self = await cardOf(store, config);
    const issuer = numberAmong((await planWith({})).proposal.issuers, self);
    const plan = await planWith(await configuredMarks(config, issuer));
    refuseUnclear(config.unclear, plan.proposal.parent);
    await writeProposal(options.out, plan);
    say(...summarise(plan.proposal, self));
    proposalWarnings(plan.proposal).forEach(warn);
    say(
      `Fingerprint: ${formatFingerprint(plan.fingerprint)}`,
      `Wrote ${options.out}. Every participant, you included, now runs "quorate approve" on it.`,
    );
  });
}

async function founding(
  store: Store,
  cards: string[],
  types: Types,
  options: ProposeOptions,
): Promise<Plan> {
  const { threshold, add, remove, replace, repair, dealers, transfer } = options;
  if (add ?? remove ?? replace ?? repair ?? dealers ?? transfer)
    throw new UsageError('Give either the cards of a new committee, or changes to this one.');
  if (threshold === undefined)
    throw new UsageError('Say how many issuers must sign together, as in --threshold 2.');
  if (await committeeOf(store))
    throw invalid(
      'This node already has a committee. Change it with --add, --remove or --replace.',
    );
  return checkProposal({
    ...types,
    threshold,
    issuers: await Promise.all(cards.map(readCardFile)),
  });
}

async function change(store: Store, types: Types, options: ProposeOptions): Promise<Plan> {
  const parent = await committeeOf(store);
  if (!parent)
    throw new UsageError('This node has no committee to change. Give the cards of a new one.');
  const { threshold = parent.threshold, add = [], remove = [], replace, repair } = options;
  const read = (pairs: [number, string][] = []): Promise<[number, IssuerCard][]> =>
    Promise.all(pairs.map(async ([number, path]) => [number, await readCardFile(path)]));
  const { issuers, dealers } = changeRoster(parent, {
    add: await Promise.all(add.map(readCardFile)),
    remove,
    replace: await read(replace),
    repair: await read(repair),
  });
  const findAncestors = ancestorsIn(store, {
    check: (...certificates) => issuerModule.call('certificateCheck', ...certificates),
    closed: new AbortController().signal,
  });
  return planResharing(
    parent,
    {
      ...types,
      threshold,
      issuers,
      dealers: options.dealers ?? dealers,
      transfers: options.transfer,
    },
    findAncestors,
  );
}
