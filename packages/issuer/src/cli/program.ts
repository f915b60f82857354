// The commands and their help. Each loads its code only when it runs, which keeps --help quick.

import { Command, Option } from 'commander';

import { RELEASE } from '../release.js';
import { numberedCards, numbers, paths, timeout, whole } from './arguments.js';
import type { DevOptions } from './commands/dev.js';
import type { WalletOptions } from './commands/wallet.js';
import type { Config } from './config/config.js';
import type { Choices } from './config/template.js';
import { printableLines } from './io/terminal.js';

type Action = (config: Config, ...given: never[]) => Promise<void>;

const CEREMONIES = [
  ['keygen', 'generate the keys of the approved committee, with the other operators'],
  ['reshare', 'pass the keys on as approved, with the other operators'],
  ['refresh', "replace every member's shares; running nodes join by themselves"],
] as const;

export function buildProgram(): Command {
  const program = new Command('quorate')
    .description('Runs one issuer of a committee that signs with a key that no member holds.')
    .version(RELEASE)
    .addOption(
      new Option('-c, --config <file>', 'the configuration')
        .env('QUORATE_CONFIG')
        .default('quorate.yaml'),
    )
    // Commander quotes the arguments that it refuses.
    .configureOutput({ outputError: (text, write) => write(printableLines(text)) })
    .configureHelp({ showGlobalOptions: true })
    .addHelpText(
      'after',
      '\nA new committee takes init, propose, approve, keygen and serve, in that order.\n' +
        'Exit codes: 0 for success, 1 for a failure, 2 for wrong usage.',
    )
    .exitOverride();
  const path = (): string => program.opts<{ config: string }>().config;
  const config = async (): Promise<Config> =>
    (await import('./config/config.js')).loadConfig(path());
  /** A command takes the configuration, then its arguments, then its options. */
  const lazily =
    <Name extends string>(name: Name, load: () => Promise<Record<Name, Action>>) =>
    async (...given: unknown[]) =>
      (await load())[name](await config(), ...(given as never[]));
  const command = (usage: string, description: string, ...examples: string[]): Command =>
    program
      .command(usage)
      .description(description)
      .addHelpText(
        'after',
        `\nExamples:\n${examples.map((each) => `  quorate ${each}`).join('\n')}`,
      );

  program.commandsGroup('Setting up:');
  command(
    'init',
    'create the configuration, secret, identity and card; overwrites nothing',
    'init --url wss://issuer.example --backup /mnt/backup/quorate.backup',
    '-c a/quorate.yaml init --url ws://127.0.0.1:7401 --monitoring 127.0.0.1:9401',
  )
    .option('--url <url>', 'where wallets and other issuers reach the node')
    .option('--listen <host:port>', 'what the node binds')
    .option('--monitoring <host:port>', 'where to serve metrics and health, or off')
    .option('--database <where>', 'a SQLite file or a postgres:// connection string')
    .option('--backup <file>', 'where the node backs up each new share: on another disk')
    .action(async (choices: Choices) => (await import('./commands/init.js')).init(path(), choices));
  command('card', "print the node's current public card", 'card --out card.json')
    .option('-o, --out <file>', 'write it to a file')
    .action(lazily('card', () => import('./commands/init.js')));
  command(
    'dev',
    'run a throwaway local committee, open to all unless its configuration has providers',
    'dev --credentials credentials.yaml --out public/committee.json',
  )
    .option('-t, --threshold <t>', 'how many must sign together', whole, 2)
    .option('-n, --size <n>', 'how many issuers there are', whole, 3)
    .option('--credentials <file>', 'a YAML or JSON list of definitions, or a configuration')
    .option('-o, --out <file>', 'where to write the committee file', 'dev-committee.json')
    .action(async (options: DevOptions) => (await import('./commands/dev.js')).dev(options));

  command(
    'wallet <committee>',
    'write a static wallet for a committee file',
    'wallet committee.json --url https://wallet.example',
  )
    .requiredOption('--url <url>', 'where it will be served')
    .option('-o, --out <folder>', 'where to write it', 'wallet')
    .action(async (file: string, options: WalletOptions) =>
      (await import('./commands/wallet.js')).wallet(file, options),
    );

  program.commandsGroup('Ceremonies:');
  command(
    'propose [cards...]',
    'propose a new committee from cards, or changes to the current one',
    'propose a.json b.json c.json --threshold 2',
    'propose --add d.json --add e.json --threshold 3',
    'propose --repair 2=b.json',
  )
    .option('-t, --threshold <t>', 'how many must sign together', whole)
    .option('--add <card>', 'add a member', paths)
    .option('--remove <n>', 'remove a member', numbers)
    .option('--replace <n=card>', 'give a number to another node or address', numberedCards)
    .option('--repair <n=card>', 'give a member that lost its share a new one', numberedCards)
    .option(
      '--transfer <n>',
      'let the attributes that this number owns pass to another operator',
      numbers,
    )
    .option(
      '--dealers <n,n>',
      'who passes the keys on (default: those who stay, if enough)',
      numbers,
    )
    .option('-o, --out <file>', 'where to write the proposal', 'proposal.json')
    .action(lazily('propose', () => import('./commands/propose.js')));
  command(
    'approve <proposal>',
    'show a proposal, and approve it by its fingerprint',
    'approve proposal.json',
    'approve proposal.json --fingerprint FINGERPRINT',
  )
    .option('--fingerprint <hex>', 'as confirmed with every other operator')
    .option(
      '--never-signed-raw',
      'affirm that no issuer ever had rawSigning on, for a first W3C type',
    )
    .action(lazily('approve', () => import('./commands/approve.js')));
  command('withdraw', 'take back an approval, and stop a ceremony in progress', 'withdraw').action(
    lazily('withdraw', () => import('./commands/approve.js')),
  );
  for (const [kind, description] of CEREMONIES) {
    command(kind, description, kind, `${kind} --timeout 1h`)
      .addOption(
        new Option('--timeout <duration>', 'when to give up')
          .argParser(timeout)
          .default(600, '10m'),
      )
      .action(async (options: { timeout: number }) =>
        (await import('./commands/ceremony.js')).ceremony(await config(), kind, options.timeout),
      );
  }

  program.commandsGroup('Running:');
  command(
    'serve',
    'issue until SIGTERM or SIGINT',
    'serve',
    'serve --config /etc/quorate/quorate.yaml',
  ).action(lazily('serve', () => import('./commands/serve.js')));
  command('status', 'show the epoch, members, links, ceremony, bans and counts', 'status --json')
    .option('--json', 'print JSON')
    .action(lazily('status', () => import('./commands/status.js')));
  command('committee', 'print the public committee file', 'committee', 'committee --write')
    .option('--write', 'rewrite the copy on disk instead')
    .action(lazily('committee', () => import('./commands/committee.js')));
  const bans = command('bans', 'list or lift bans on other issuers', 'bans list', 'bans lift 2');
  bans
    .command('list', { isDefault: true })
    .description('show who is banned, and why')
    .option('--json', 'print JSON')
    .action(lazily('showBans', () => import('./commands/bans.js')));
  bans
    .command('lift')
    .description('readmit an issuer')
    .argument('<n>', "the issuer's number", whole)
    .action(lazily('liftBan', () => import('./commands/bans.js')));
  command('audit', 'print the audit log', 'audit', 'audit --json --after 1500')
    .option('--json', 'print one JSON object a line')
    .option('--after <id>', 'start after this entry', whole)
    .action(lazily('audit', () => import('./commands/audit.js')));
  command(
    'backup <file>',
    "write a backup, encrypted under the node's secret",
    'backup node.backup',
  )
    .option('--force', 'replace the file if it exists')
    .action(lazily('backup', () => import('./commands/backup.js')));
  command('restore <file>', 'recreate a lost database from a backup', 'restore node.backup').action(
    lazily('restore', () => import('./commands/backup.js')),
  );

  program.commandsGroup('Accounts:');
  const account = `'["https://login.example","user-17"]'`;
  const again = ['--again', 'even if that was done in the last 7 days'] as const;
  command(
    'revoke <account>',
    "with enough other operators, end an account's cards and give it no more",
    `revoke ${account}`,
  )
    .option(...again)
    .action(lazily('revoke', () => import('./commands/revoke.js')));
  command(
    'reset <account>',
    "with enough other operators, end a lost wallet's cards and allow a new one",
    `reset ${account}`,
  )
    .option(...again)
    .option('--lift', 'let a revoked account have cards again')
    .action(lazily('reset', () => import('./commands/revoke.js')));
  const revocations = command(
    'revocations',
    'list or withdraw approvals of revoke and reset, and see what is done',
    'revocations',
    `revocations withdraw ${account}`,
  );
  revocations
    .command('list [account]', { isDefault: true })
    .description("show all operators' approvals, and the latest orders")
    .option('--json', 'print JSON')
    .action(lazily('revocations', () => import('./commands/revoke.js')));
  revocations
    .command('withdraw <account>')
    .description('take back an approval that has not led to an order')
    .action(lazily('withdrawApproval', () => import('./commands/revoke.js')));
  revocations
    .command('waive')
    .description('after a restore or a week offline, sign without having heard from every member')
    .action(lazily('waive', () => import('./commands/revoke.js')));
  command(
    'unenrol <account>',
    'where no type is revocable, let an account enrol a new wallet',
    `unenrol ${account}`,
  ).action(lazily('unenrol', () => import('./commands/unenrol.js')));
  return program;
}
