// Runs the set-up in a copy of the scripts, with stand-ins for the programs that it calls.

import { execFileSync, spawnSync } from 'node:child_process';
import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { describe, expect, onTestFinished, test } from 'vitest';

import { root } from '../scripts/lib/process.mjs';
import { markAsQuick } from '../scripts/lib/quick.mjs';
import { isOlder, oldestRust } from '../scripts/lib/setup/rust.mjs';

function copyOf(...paths) {
  const folder = mkdtempSync(join(tmpdir(), 'quorate-setup-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const path of ['scripts', ...paths]) {
    cpSync(join(root, path), join(folder, path), { recursive: true });
  }
  return folder;
}

/** Makes the folder that follows `flag`, and then kills the set-up if it is the one to. */
const installer = (name, flag) => `
  case "$*" in *--version) exit;; esac
  echo "${name} $*" >> calls
  while [ "$1" != ${flag} ]; do shift; done
  /bin/mkdir -p "$2/bin"
  [ "$INTERRUPT" != ${name} ] || kill -9 $PPID`;

/** A machine whose Rust has no wasm32 target, and no rustup to add it. */
function machine(rust = '1.95.0') {
  const tools = ['Cargo.toml', 'Cargo.lock', 'requirements.txt', 'src'];
  const folder = copyOf('Cargo.toml', ...tools.map((name) => `tools/${name}`));
  const programs = {
    rustc: `case $1 in --version) echo "rustc ${rust} (0 2026-01-01)";; -vV) echo "host: here";; esac`,
    cc: 'echo cc',
    cargo: `echo 1; ${installer('cargo', '--root')}`,
    python3: `echo 1; ${installer('pip', '--target')}`,
    micromamba: `echo 1; ${installer('conda', '--prefix')}`,
  };
  mkdirSync(join(folder, 'bin'));
  for (const [name, script] of Object.entries(programs)) {
    writeFileSync(join(folder, 'bin', name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  }
  function setUp(INTERRUPT = '') {
    writeFileSync(join(folder, 'calls'), '');
    const options = { cwd: folder, env: { PATH: join(folder, 'bin'), INTERRUPT } };
    const { status, stderr } = spawnSync(process.execPath, ['scripts/setup.mjs'], options);
    const calls = readFileSync(join(folder, 'calls'), 'utf8').split('\n').filter(Boolean);
    return { status, printed: String(stderr), calls: calls.sort() };
  }
  return { folder, setUp };
}

describe('the set-up', () => {
  test('refuses an old Rust before it installs anything', () => {
    const { status, printed, calls } = machine('1.9.0').setUp();
    expect([status, calls]).toEqual([1, []]);
    expect(printed).toContain(`needs Rust ${oldestRust()} or later, and this is 1.9.0`);
    expect(printed).toContain('rustup update');
  });

  test('installs each tool exactly as pinned, once, and again when its pin changes', () => {
    const { folder, setUp } = machine(`${oldestRust()}.0`);
    expect(setUp()).toMatchObject({
      status: 0,
      calls: [
        expect.stringMatching(/^cargo install --locked /),
        expect.stringMatching(/^conda .*--no-deps.* rust=[\d.]+=\*_0 /),
        expect.stringMatching(/^pip .*--require-hashes/),
      ],
    });
    expect(setUp()).toMatchObject({ status: 0, calls: [] });
    writeFileSync(join(folder, 'tools/Cargo.lock'), '# another\n', { flag: 'a' });
    expect(setUp().calls).toEqual([expect.stringMatching(/^cargo/)]);
  });

  test.each(['cargo', 'pip', 'conda'])('takes nothing that %s left half done', (program) => {
    const { setUp } = machine();
    expect(setUp(program).status).toBe(null);
    const { status, calls } = setUp();
    expect([status, calls.filter((call) => call.startsWith(program)).length]).toEqual([0, 1]);
  });
});

describe('the lock files', () => {
  const read = (path) => readFileSync(join(root, path), 'utf8');

  test('agree on wasm-bindgen', () => {
    const version = (path) => /"wasm-bindgen-shared"\nversion = (.+)/.exec(read(path))[1];
    expect(version('tools/Cargo.lock')).toBe(version('Cargo.lock'));
  });

  test.each(['.', 'tools'])('of %s need no Rust newer than the README says', (folder) => {
    const args = ['metadata', '--locked', '--format-version=1'];
    const options = { cwd: join(root, folder), maxBuffer: Infinity };
    const { packages } = JSON.parse(execFileSync('cargo', args, options).toString());
    const newer = packages.filter((each) => isOlder(`${oldestRust()}.0`, each.rust_version ?? '1'));
    expect(newer.map(({ name }) => name)).toEqual([]);
    expect(read('README.md')).toContain(`Rust ${oldestRust()} or later`);
  });
});

test.each([
  ['packed', ['-e', "import('./scripts/pack/stage.mjs').then((m) => m.stage('issuer', 'out'))"]],
  ['measured', ['bench/main.mjs']],
])('a quick build cannot be %s', (_, args) => {
  const parts = ['package.json', 'bin', 'deploy', 'dist/generated', 'wallet'];
  const folder = copyOf('bench', ...parts.map((part) => `packages/issuer/${part}`));
  symlinkSync(join(root, 'node_modules'), join(folder, 'node_modules'));
  markAsQuick(join(folder, 'packages/issuer/dist/generated/issuer.wasm'));
  const { status, stderr } = spawnSync(process.execPath, args, { cwd: folder });
  expect(String(stderr)).toContain('issuer.wasm is the unoptimised build');
  expect(status).toBeGreaterThan(0);
});
