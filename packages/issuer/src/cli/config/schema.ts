import type { CredentialDefinition } from '@quorate/sdk';
import { ATTRIBUTE_TYPES, MAX_ISSUERS, SCHEMES } from '@quorate/sdk/internal/boundary';
import { messageOf } from '@quorate/sdk/internal/node';
import { definitionFields } from '@quorate/sdk/internal/protocol';
import { z } from 'zod';

import { displayNames } from '../../ceremony/names.js';
import { byName, either, filled, list, oneOf, parsed, section, text, whole } from '../../fields.js';
import { MAX_REPLICAS, MAX_THREADS } from '../../options.js';
import { claimSource, providerList } from '../../policy/providers.js';
import { DEFAULT_LIMITS } from '../../server/options.js';
import { flag } from '../../validation.js';
import { parseAddress } from './address.js';
import { DURATION, parseDuration } from './duration.js';

export const DEFAULT_LISTEN = '127.0.0.1:7400';
export const DEFAULT_MONITORING = '127.0.0.1:9400';
export const DEFAULT_DATABASE = 'quorate.db';

const duration = parsed(DURATION, parseDuration);

const url = parsed('an address such as wss://issuer.example, with no user or query', (given) =>
  /^wss?:\/\/[\w.:[\]-]+(\/[\w/.~%-]*)?$/.test(given) && URL.canParse(given) ? given : undefined,
);

const attribute = z.preprocess(
  (given) => (typeof given === 'string' ? { type: given } : given),
  section({
    type: oneOf(...ATTRIBUTE_TYPES),
    optional: flag.optional(),
    hidden: flag.optional(),
    owner: whole(1, MAX_ISSUERS).optional(),
  }),
);

const definition = section({
  type: text,
  version: whole(1).optional(),
  attributes: byName(attribute),
  // Seconds as well, so that a definition can be copied from code or from a committee file.
  // `ambiguities.ts` catches those that look like days.
  validFor: z
    .preprocess((given) => (typeof given === 'number' ? `${given}s` : given), duration)
    .optional(),
  scheme: oneOf(...SCHEMES).optional(),
  revocable: flag.optional(),
  w3c: flag.optional(),
}).transform((given, context): CredentialDefinition => {
  try {
    definitionFields(given);
  } catch (error) {
    context.addIssue(`is refused. ${messageOf(error)}`);
  }
  return given;
});

export const definitions = list(definition);

const withProviders = section({ providers: providerList, selfAsserted: list(text).optional() });
const withAudience = section({
  issuer: text,
  audience: text,
  otherAudiences: list(text).optional(),
  jwks: text,
  tokenType: text.optional(),
  types: list(text).optional(),
  claims: byName(claimSource).optional(),
  selfAsserted: list(text).optional(),
});
const oidc = either((given) => 'issuer' in Object(given), withAudience, withProviders);

const POLICY = 'the word open, or a mapping with either oidc or module';
const policy = z.preprocess(
  (given) => (typeof given === 'string' && given.trim() === 'open' ? { open: true } : given),
  section(
    { oidc: oidc.optional(), module: text.optional(), open: z.literal(true).optional() },
    POLICY,
  ).refine((given) => Object.keys(given).length === 1, `must be ${POLICY}.`),
);

const UNLIMITED = 'set no quota';
const quota = section({ limit: whole(0), period: duration.optional() });

/** The sections whose fields have environment variables of their own. */
export const SECTIONS = {
  tls: { cert: text, key: text },
  limits: Object.fromEntries(
    Object.keys(DEFAULT_LIMITS).map((name) => [name, whole(1).optional()]),
  ),
  storage: {
    database: text.default(DEFAULT_DATABASE),
    secretFile: text.default('quorate.secret'),
    backup: z
      .preprocess(
        (given) => (given === false ? 'off' : given),
        parsed('the path of a file, or off', (given) =>
          given === 'off' ? (false as const) : given || undefined,
        ),
      )
      .optional(),
  },
  refresh: { every: filled(duration, 'start no refreshes'), join: filled(flag, 'join refreshes') },
};

export const FIELDS = {
  url,
  replicas: list(url).default([]),
  replica: whole(1, MAX_REPLICAS).default(1),
  listen: parsed(`a host and port, such as ${DEFAULT_LISTEN}`, parseAddress).prefault(
    DEFAULT_LISTEN,
  ),
  tls: filled(section(SECTIONS.tls), 'serve without TLS'),
  allowPlainWs: flag.default(false),
  trustProxy: flag.default(false),
  origins: filled(list(text), 'admit every site'),
  limits: section(SECTIONS.limits).optional(),
  storage: section(SECTIONS.storage).prefault({}),
  committeeFile: text.default('committee.json'),
  credentials: definitions.default([]),
  selfAsserted: filled(byName(list(text)), 'mark nothing'),
  names: displayNames.optional(),
  policy: policy.optional(),
  rawSigning: z
    .union([flag, section({ hidden: list(whole(0)) })], {
      error: 'must be true or false, or a mapping such as { hidden: [0] }.',
    })
    .default(false),
  evaluation: flag.default(false),
  quotas: filled(
    section({
      credentials: filled(quota, UNLIMITED),
      types: filled(byName(quota), UNLIMITED),
      messages: filled(quota, UNLIMITED),
      evaluations: filled(quota, UNLIMITED),
    }),
    UNLIMITED,
  ),
  refresh: filled(section(SECTIONS.refresh), 'start no refreshes and join those of others'),
  auditRetention: parsed('forever, or a number of days, such as 90d', (given) =>
    given === 'forever'
      ? ('forever' as const)
      : /d$/i.test(given)
        ? parseDuration(given)
        : undefined,
  ).optional(),
  threads: whole(0, MAX_THREADS).optional(),
  logLevel: oneOf('debug', 'info', 'warn', 'error', 'silent').default('info'),
  monitoring: parsed(`off, or a host and port, such as ${DEFAULT_MONITORING}`, (given) =>
    given === 'off' ? ('off' as const) : parseAddress(given),
  ).prefault(DEFAULT_MONITORING),
};

export const settings = section(FIELDS, 'a mapping of fields, such as "url: wss://issuer.example"');
export type Settings = z.output<typeof settings>;
