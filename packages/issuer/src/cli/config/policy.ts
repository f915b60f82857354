import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';

import { messageOf } from '@quorate/sdk/internal/node';
import type { JSONWebKeySet } from 'jose';

import { invalid } from '../../errors.js';
import { expectPolicy } from '../../policy/decide.js';
import { oidcPolicy } from '../../policy/oidc.js';
import { expectNamedTypes } from '../../policy/scope.js';
import type { Policy } from '../../types/policy.js';
import { inFile, readJson } from '../io/files.js';
import { isWebAddress, type Config } from './config.js';

export async function loadPolicy(config: Config): Promise<Policy> {
  const policy = await readPolicy(config);
  await inFile(config.path, () => expectNamedTypes(policy, config.credentials));
  return policy;
}

/** A node may take part in a ceremony before its policy is written. */
export function policyIfAny(config: Config): Promise<Policy | undefined> {
  return config.policy ? loadPolicy(config) : Promise.resolve(undefined);
}

async function readPolicy({ path, policy }: Config): Promise<Policy> {
  if (policy?.open) return 'open';
  if (policy?.module) return importPolicy(policy.module);
  if (!policy?.oidc) {
    throw invalid(
      `${path}: policy is missing. Set policy.oidc or policy.module, or "policy: open" to issue anything to anyone.`,
    );
  }
  const { oidc } = policy;
  if ('providers' in oidc) return oidcPolicy(oidc);
  const { audience, jwks, ...others } = oidc;
  const keys = isWebAddress(jwks) ? jwks : ((await readJson(jwks, 'the key set')) as JSONWebKeySet);
  return inFile(`${path}, policy.oidc`, () =>
    oidcPolicy({
      ...others,
      jwks: keys,
      audience: (issuer) => audience.replaceAll('{issuer}', `${issuer}`),
    }),
  );
}

async function importPolicy(file: string): Promise<Policy> {
  const exported = (await import(pathToFileURL(resolve(file)).href).catch((error: unknown) => {
    throw invalid(`The policy ${file} cannot be loaded: ${messageOf(error)}`);
  })) as { default?: Policy | null };
  if (!exported.default) throw invalid(`${file} must have the policy as its default export.`);
  await inFile(file, () => expectPolicy(exported.default));
  return exported.default;
}
