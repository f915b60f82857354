import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';

import { missing } from './missing.js';

/** Debian keeps the server's programs off PATH, in a folder per version. */
const DEBIAN = '/usr/lib/postgresql';
const NOBODY = 65534;

/** The folder of PostgreSQL's server programs. Use with `describe.skipIf(!folder)`. */
export function findPostgres(): string | undefined {
  const versions = existsSync(DEBIAN) ? readdirSync(DEBIAN) : [];
  const folders = [
    ...(process.env.PATH ?? '').split(delimiter),
    ...versions.map((version) => join(DEBIAN, version, 'bin')),
  ];
  const found = folders.find((folder) =>
    ['initdb', 'postgres'].every((name) => existsSync(join(folder, name))),
  );
  return found ?? missing('database tests need PostgreSQL; put initdb and postgres on PATH');
}

export interface Postgres {
  /** For a `Pool` or `Client` of `pg`. */
  connection: { host: string; port: number; user: string; database: string; ssl: false };
  /** Ends the server and keeps its data. */
  stop(): Promise<void>;
  start(): Promise<void>;
  /** Ends the server and deletes its data. */
  close(): Promise<void>;
}

/** Starts a server in a temporary folder, which listens only on a Unix socket there. */
export async function startPostgres(programs: string): Promise<Postgres> {
  const folder = mkdtempSync(join(tmpdir(), 'quorate-pg-'));
  const connection = {
    host: folder,
    port: 5432,
    user: 'quorate',
    database: 'postgres',
    ssl: false,
  } as const;
  // PostgreSQL refuses to run as root.
  const isRoot = process.getuid?.() === 0;
  if (isRoot) chownSync(folder, NOBODY, NOBODY);
  const options = {
    cwd: folder,
    env: { LC_ALL: 'C' },
    ...(isRoot && { uid: NOBODY, gid: NOBODY }),
  };
  let stop = (): Promise<void> => Promise.resolve();

  async function start(): Promise<void> {
    const server = spawn(
      join(programs, 'postgres'),
      ['-D', 'data', '-k', folder, '-h', '', '-p', String(connection.port), '-F'],
      options,
    );
    const exited = once(server, 'exit');
    stop = async () => {
      server.kill('SIGINT');
      await exited;
    };
    let log = '';
    await new Promise<void>((resolve, reject) => {
      server.stderr.on('data', (chunk: Buffer) => {
        if ((log += chunk.toString()).includes('ready to accept connections')) resolve();
      });
      exited.then(() => reject(new Error(`PostgreSQL did not start:\n${log}`)), reject);
    });
  }

  async function close(): Promise<void> {
    await stop();
    rmSync(folder, { recursive: true, force: true });
  }

  try {
    await promisify(execFile)(
      join(programs, 'initdb'),
      ['-D', 'data', '-U', connection.user, '-A', 'trust', '-E', 'UTF8', '--no-sync'],
      options,
    );
    await start();
  } catch (error) {
    await close();
    throw error;
  }
  return { connection, start, stop: () => stop(), close };
}
