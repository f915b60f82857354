import { existsSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';

import type { CredentialDefinition } from '@quorate/sdk';
import { messageOf } from '@quorate/sdk/internal/node';
import { checkMarks } from '@quorate/sdk/internal/protocol';
import { isNode, LineCounter, parse, parseDocument } from 'yaml';
import type { z } from 'zod';

import { invalid } from '../../errors.js';
import { faultOf, isMapping } from '../../fields.js';
import { isPostgres } from '../../store/driver.js';
import { nameOf } from '../../validation.js';
import { readText } from '../io/files.js';
import { faultsOf, type Ambiguity } from './ambiguities.js';
import { definitions, FIELDS, SECTIONS, settings, type Settings } from './schema.js';

type Path = readonly PropertyKey[];

/** The settings, with every path usable from the working directory. */
export interface Config extends Settings {
  /** The configuration file. */
  path: string;
  ambiguities: Ambiguity[];
}

interface Source {
  value: unknown;
  /** Names the place that a field's value came from. */
  origin(field: Path): string;
}

export async function loadConfig(path: string, env = process.env): Promise<Config> {
  if (!existsSync(path)) {
    throw invalid(`There is no ${path}. Run "quorate init", or name the file with --config.`);
  }
  return parseConfig(await readText(path), path, env);
}

export function parseConfig(text: string, path: string, env = process.env): Config {
  const source = withOverrides(parseYaml(text, path), env);
  const checked = check(settings, source);
  const config = { ...checked, path, ambiguities: ambiguitiesIn(source, checked.credentials) };
  const { storage, tls, policy, replica, replicas, quotas, credentials } = config;
  const refuse = (field: Path, fault: string): never => {
    throw invalid(`${source.origin(field)}: ${nameOf(field)} ${fault}`);
  };

  if (replica > replicas.length + 1)
    refuse(['replica'], `is ${replica}, but replicas has no address for it. Add one.`);
  if (replicas.length > 0 && !isPostgres(storage.database))
    refuse(
      ['replicas'],
      'need a PostgreSQL to share. Set storage.database to its postgres:// URL.',
    );
  if (policy?.open && Object.keys(quotas ?? {}).length > 0)
    refuse(['quotas'], 'count per account, and an open policy knows none. Use oidc or a module.');
  for (const type of Object.keys(quotas?.types ?? {})) {
    if (!credentials.some((definition) => definition.type === type))
      refuse(['quotas', 'types', type], 'names no type in credentials. Check its spelling.');
  }

  try {
    checkMarks(config.selfAsserted ?? {}, credentials);
  } catch (error) {
    throw invalid(`${source.origin(['selfAsserted'])}: ${messageOf(error)}`);
  }

  const beside = (file: string): string => (isAbsolute(file) ? file : join(dirname(path), file));
  config.committeeFile = beside(config.committeeFile);
  config.storage = {
    database: isPostgres(storage.database) ? storage.database : beside(storage.database),
    secretFile: beside(storage.secretFile),
    backup: storage.backup && beside(storage.backup),
  };
  if (tls) config.tls = { cert: beside(tls.cert), key: beside(tls.key) };
  if (policy?.module) policy.module = beside(policy.module);
  const oidc = policy?.oidc;
  if (oidc && 'jwks' in oidc && !isWebAddress(oidc.jwks)) oidc.jwks = beside(oidc.jwks);
  return config;
}

/** Reads a list of definitions, alone or with the marks, names and providers of a larger file. */
export async function loadDefinitions(
  path: string,
): Promise<Pick<Config, 'credentials' | 'selfAsserted' | 'names' | 'policy' | 'ambiguities'>> {
  const source = parseYaml(await readText(path), path);
  const isLarger = isMapping(source.value);
  const credentials = check(definitions, source, isLarger ? 'credentials' : undefined);
  const ambiguities = ambiguitiesIn(source, credentials);
  if (!isLarger) return { credentials, ambiguities };
  return {
    credentials,
    ambiguities,
    selfAsserted: check(FIELDS.selfAsserted, source, 'selfAsserted'),
    names: check(FIELDS.names, source, 'names'),
    policy: check(FIELDS.policy.nullable(), source, 'policy') ?? undefined,
  };
}

function ambiguitiesIn(source: Source, credentials: readonly CredentialDefinition[]): Ambiguity[] {
  const { value } = source;
  const [written, root] = isMapping(value) ? [value.credentials, ['credentials']] : [value, []];
  return credentials.flatMap((definition, index) =>
    faultsOf((written as unknown[])[index]).map(([inner, fault]) => {
      const field = [...root, index, ...inner];
      return { definition, message: `${source.origin(field)}: ${nameOf(field)} ${fault}` };
    }),
  );
}

export function isWebAddress(text: string): boolean {
  return /^https?:\/\//i.test(text);
}

function parseYaml(text: string, path: string): Source {
  const lineCounter = new LineCounter();
  // Text that is copied from a web page has no-break spaces, which YAML takes for letters.
  const spaced = text.replaceAll('\u00a0', ' ');
  // No message may quote the file, which may hold a password: hence no pretty errors or details.
  const document = parseDocument(spaced, { lineCounter, prettyErrors: false, logLevel: 'error' });
  const at = (offset: number): string => `${path}, line ${lineCounter.linePos(offset).line}`;
  const [fault] = [...document.errors, ...document.warnings];
  if (fault) {
    const [reason] = fault.message.split(': ');
    throw invalid(`${at(fault.pos[0])}: this is not valid YAML. ${reason}.`);
  }
  const origin = (field: Path): string => {
    if (field.length === 0) return path;
    const node = document.getIn(field, true);
    return isNode(node) && node.range ? at(node.range[0]) : origin(field.slice(0, -1));
  };
  try {
    return { value: document.toJS() ?? {}, origin };
  } catch (error) {
    throw invalid(`${path}: this is not valid YAML. ${messageOf(error)}.`);
  }
}

function withOverrides(source: Source, env: NodeJS.ProcessEnv): Source {
  const { value } = source;
  if (!isMapping(value)) return source;
  const used = new Set<string>();
  const override = (target: object, field: string[], schema: z.ZodType): void => {
    const variable = variableFor(field);
    const given = env[variable]?.trim();
    if (!given) return;
    used.add(variable);
    Object.assign(target, { [field.at(-1) ?? '']: typed(given, schema) });
  };
  for (const [name, schema] of Object.entries(FIELDS)) override(value, [name], schema);
  for (const [name, fields] of Object.entries(SECTIONS)) {
    const target = value[name] ?? {};
    if (!isMapping(target)) continue;
    for (const [inner, schema] of Object.entries<z.ZodType>(fields))
      override(target, [name, inner], schema);
    if (Object.keys(target).length > 0) value[name] = target;
  }
  return {
    value,
    origin: (field) =>
      [2, 1].map((depth) => variableFor(field.slice(0, depth))).find((name) => used.has(name)) ??
      source.origin(field),
  };
}

/** Text stays as it is, whatever YAML would make of it. */
function typed(given: string, schema: z.ZodType): unknown {
  try {
    return schema.safeParse(given).success ? given : parse(given, { logLevel: 'error' });
  } catch {
    return given;
  }
}

function variableFor(field: Path): string {
  return `QUORATE_${field.join('_').replace(/[A-Z]/g, '_$&').toUpperCase()}`;
}

function check<T>(schema: z.ZodType<T>, source: Source, part?: string): T {
  const { value } = source;
  const result = schema.safeParse(part && isMapping(value) ? value[part] : value);
  if (result.success) return result.data;
  const { field: inner, message } = faultOf(result.error);
  const field = [...(part ? [part] : []), ...inner];
  throw invalid(`${source.origin(field)}: ${nameOf(field) || 'the file'} ${message}`);
}
