// blst is written in C, so the build needs a C compiler that can target wasm32.

import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { output, run, step, Stop } from './process.mjs';

const CLANGS = ['clang', '/opt/homebrew/opt/llvm/bin/clang', '/usr/local/opt/llvm/bin/clang'];

// zig spells the target differently from the cc crate.
const ZIG_CC = `#!/bin/sh
for argument do
  shift
  case $argument in --target=*) ;; *) set -- "$@" "$argument" ;; esac
done
exec "$(dirname "$0")/ziglang/zig" cc -target wasm32-freestanding "$@"
`;
const ZIG_AR = `#!/bin/sh
exec "$(dirname "$0")/ziglang/zig" ar "$@"
`;

/** Names the compiler in the variables that the cc crate reads, unless the user has. */
export async function setUpCompiler(tools) {
  if (process.env.CC_wasm32_unknown_unknown) return;
  const clang = CLANGS.find(targetsWasm);
  if (clang) {
    process.env.CC_wasm32_unknown_unknown = clang;
    return;
  }
  const folder = join(tools, 'zig');
  if (!existsSync(join(folder, 'cc'))) await installZig(folder);
  process.env.CC_wasm32_unknown_unknown = join(folder, 'cc');
  process.env.AR_wasm32_unknown_unknown = join(folder, 'ar');
}

/** Apple's clang, for one, has no wasm32 back end. */
function targetsWasm(clang) {
  const args = ['--target=wasm32-unknown-unknown', '-x', 'c', '-c', '-o', '-', '-'];
  return output(clang, args, { input: 'int probe;' }) !== undefined;
}

async function installZig(folder) {
  if (!output('python3', ['-m', 'pip', '--version'])) {
    throw new Stop(
      'A C compiler for wasm32 is missing: install clang (`apt install clang` or `brew install llvm`), or Python with pip so that zig can stand in.',
    );
  }
  step('Installing zig as the C compiler for wasm32');
  const pip = ['-m', 'pip', 'install', '--upgrade', '--target', folder, 'ziglang'];
  await run('python3', pip, { quiet: true });
  writeFileSync(join(folder, 'ar'), ZIG_AR, { mode: 0o755 });
  writeFileSync(join(folder, 'cc'), ZIG_CC, { mode: 0o755 });
}
