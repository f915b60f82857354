import { stringify } from 'yaml';

import { DEFAULT_DATABASE, DEFAULT_LISTEN, DEFAULT_MONITORING } from './schema.js';

export interface Choices {
  url?: string | undefined;
  listen?: string | undefined;
  monitoring?: string | undefined;
  database?: string | undefined;
  backup?: string | undefined;
}

/** The configuration that `init` writes. */
export function template(choices: Choices & { url: string }): string {
  const {
    url,
    listen = directAddress(url) ?? DEFAULT_LISTEN,
    monitoring = DEFAULT_MONITORING,
    database = DEFAULT_DATABASE,
    backup,
  } = choices;
  return `# One node of a Quorate committee. Paths are relative to this file, and a variable such as
# QUORATE_LISTEN or QUORATE_STORAGE_DATABASE overrides the field of its name.

# Where wallets and the other issuers reach this node. It is part of the node's card.
url: ${scalar(url)}
# What the node binds. For a wss:// url, set tls, or put a proxy in front and set trustProxy.
listen: ${scalar(listen)}
# tls: { cert: fullchain.pem, key: privkey.pem }
# trustProxy: true
# origins: [https://wallet.example]

storage:
  # A SQLite file, or a postgres:// connection string.
  database: ${scalar(database)}
  # Encrypts the identity and the shares. Keep a copy, apart from the backups.
  secretFile: quorate.secret
  # A file on another disk. Each new share is backed up there before the node acknowledges it.
  # Without one, the node declines refreshes that peers or timers start.
  ${backup === undefined ? '# backup: /mnt/backup/quorate.backup' : `backup: ${scalar(backup)}`}

# What the committee issues. All operators must have the same definitions.
# credentials:
#   - type: member
#     validFor: 90d
#     attributes: { name: string, level: integer }

# Attributes that no issuer checks, besides those that the policy names. Verifiers are told.
# selfAsserted: { member: [name] }

# What wallets show in place of keys and identifiers.
# names:
#   committee: Example Club
#   issuers:
#     ${scalar(url)}: Example Office
#   types:
#     member: { name: Membership card, attributes: { level: Membership level } }

# Who gets a credential. All operators must have the same providers. Instead of oidc,
# "module: ./policy.mjs" runs your own code, and "policy: open" issues anything to anyone.
# policy:
#   oidc:
#     providers:
#       - id: club
#         name: Example Club
#         issuer: https://login.example
#         clientId: quorate-wallet
#         claims: { name: name, level: membership_level }

# quotas:
#   credentials: { limit: 5, period: 30d }

# refresh:
#   every: 7d

# Serves /metrics, /health and /ready, unless it is off.
monitoring: ${scalar(monitoring)}
`;
}

/** A plain address on loopback has no proxy in front, so it is also the one to bind. */
function directAddress(url: string): string | undefined {
  const [, host, port] = /^ws:\/\/(localhost|127\.[\d.]+|\[::1\]):(\d+)/.exec(url.trim()) ?? [];
  return host && `${host}:${port}`;
}

function scalar(value: string): string {
  return stringify(value, { blockQuote: false, lineWidth: 0 }).trimEnd();
}
