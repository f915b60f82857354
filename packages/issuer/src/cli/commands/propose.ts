import { say, UsageError } from '@quorate/sdk/internal/node';

import { checkProposal, type Plan } from '../../ceremony/proposal.js';
import { planResharing } from '../../ceremony/resharing.js';
import { withRevocable } from '../../ceremony/revocable.js';
import { invalid } from '../../errors.js';
import { ancestorsIn } from '../../member/history.js';
import { cardOf } from '../../member/identity.js';
import { hasSignIn } from '../../policy/scope.js';
import type { Store } from '../../store/store.js';
import { numberAmong, type IssuerCard } from '../../types/card.js';
import type { Changes } from '../../types/ceremony.js';
import { issuerModule } from '../../wasm.js';
import { refuseAmbiguous } from '../config/ambiguities.js';
import type { Config } from '../config/config.js';
import { configuredMarks } from '../config/marks.js';
import { policyIfAny } from '../config/policy.js';
import { configuredProviders } from '../config/providers.js';
import { committeeOf, withStore } from '../config/storage.js';
import { warn } from '../io/terminal.js';
import { formatFingerprint, readCardFile, writeProposal } from '../proposals/proposal-file.js';
import { changeRoster } from '../proposals/roster.js';
import { proposalWarnings, summarise } from '../proposals/summary.js';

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

type Types = Pick<Changes, 'credentials' | 'selfAsserted' | 'names' | 'providers'>;

export function propose(config: Config, cards: string[], options: ProposeOptions): Promise<void> {
  return withStore(config, async (store) => {
    const signsIn = hasSignIn(await policyIfAny(config));
    const planWith = (terms: Types): Promise<Plan> => {
      const types = { credentials: config.credentials, ...terms };
      return cards.length > 0
        ? planNewCommittee(
            store,
            cards,
            { ...types, credentials: withRevocable(config.credentials, [], signsIn) },
            options,
          )
        : change(store, types, signsIn, options);
    };
    // What the policy sees, and so what it leaves unchecked, depends on this node's new number.
    const self = await cardOf(store, config);
    const issuer = numberAmong((await planWith({ providers: [] })).proposal.issuers, self);
    const plan = await planWith({
      selfAsserted: await configuredMarks(config, issuer),
      names: config.names,
      providers: await configuredProviders(config),
    });
    refuseAmbiguous(config.ambiguities, plan.proposal.parent);
    await writeProposal(options.out, plan);
    say(...(await summarise(plan.proposal, self)));
    (await proposalWarnings(plan.proposal)).forEach(warn);
    say(
      `Fingerprint: ${formatFingerprint(plan.fingerprint)}`,
      `Wrote ${options.out}. Every participant, you included, now runs "quorate approve" on it.`,
    );
  });
}

async function planNewCommittee(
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

async function change(
  store: Store,
  types: Types,
  signsIn: boolean,
  options: ProposeOptions,
): Promise<Plan> {
  const parent = await committeeOf(store);
  if (!parent)
    throw new UsageError('This node has no committee to change. Give the cards of a new one.');
  const { threshold, add = [], remove = [], replace, repair, transfer: transfers } = options;
  const read = (pairs: [number, string][] = []): Promise<[number, IssuerCard][]> =>
    Promise.all(pairs.map(async ([number, path]) => [number, await readCardFile(path)]));
  const { issuers, dealers } = await changeRoster(parent, {
    add: await Promise.all(add.map(readCardFile)),
    remove,
    replace: await read(replace),
    repair: await read(repair),
  });
  const changes = { ...types, threshold, issuers, dealers: options.dealers ?? dealers, transfers };
  const remote = { check: issuerModule, signal: new AbortController().signal };
  return planResharing(parent, changes, ancestorsIn(store, remote), signsIn);
}
