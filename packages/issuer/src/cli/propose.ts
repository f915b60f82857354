import { checkProposal, type IssuerCard, type Proposal } from '../ceremony/proposal.js';
import { invalid } from '../errors.js';
import { cardOf } from '../member/card.js';
import type { Store } from '../store/types.js';
import type { Config } from './config.js';
import { formatFingerprint, readCardFile, writeProposal } from './proposal-file.js';
import { changeRoster } from './roster.js';
import { committeeOf, withStore } from './storage.js';
import { proposalWarnings, summarise } from './summary.js';
import { say, UsageError, warn } from './terminal.js';

export interface ProposeOptions {
  threshold?: number;
  add?: string[];
  remove?: number[];
  replace?: [number, string][];
  repair?: [number, string][];
  dealers?: number[];
  out: string;
}

export function propose(config: Config, cards: string[], options: ProposeOptions): Promise<void> {
  return withStore(config, async (store) => {
    const terms = await (cards.length > 0
      ? founding(store, cards, options)
      : change(store, options));
    const plan = await checkProposal({ ...terms, credentials: config.credentials });
    await writeProposal(options.out, plan);
    say(...summarise(plan.proposal, await cardOf(store, config)));
    proposalWarnings(plan.proposal).forEach(warn);
    say(
      `Fingerprint: ${formatFingerprint(plan.fingerprint)}`,
      `Wrote ${options.out}. Every participant, you included, now runs "quorate approve" on it.`,
    );
  });
}

async function founding(store: Store, cards: string[], options: ProposeOptions): Promise<Proposal> {
  const { threshold, add, remove, replace, repair, dealers } = options;
  if (add ?? remove ?? replace ?? repair ?? dealers)
    throw new UsageError('Give either the cards of a new committee, or changes to this one.');
  if (threshold === undefined)
    throw new UsageError('Say how many issuers must sign together, as in --threshold 2.');
  if (await committeeOf(store))
    throw invalid(
      'This node already has a committee. Change it with --add, --remove or --replace.',
    );
  return { threshold, issuers: await Promise.all(cards.map(readCardFile)) };
}

async function change(store: Store, options: ProposeOptions): Promise<Proposal> {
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
  return { threshold, issuers, parent, dealers: options.dealers ?? dealers };
}
