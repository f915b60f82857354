// The generator of the TypeScript for Rust's types, on sources of its own.

import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

import ts from 'typescript';
import { expect, onTestFinished, test } from 'vitest';

import { setUpBindgen } from '../scripts/lib/setup/cargo-tools.mjs';

const RUNTIME = join(import.meta.dirname, '../packages/sdk/src/runtime');
const ERROR_CODE =
  '#[derive(Wire)] enum ErrorCode { Malformed, InvalidArgument, LimitExceeded, UnsupportedVersion }';
const BINDING = '#[binding(place)] fn place(order: Order) -> Outcome<Option<u64>> {}';
const order = (more = '') => `#[derive(Wire)] struct Order<'a> { item_name: &'a str, ${more} }`;

async function generate(files: Record<string, string>) {
  const folder = mkdtempSync(join(tmpdir(), 'quorate-boundary-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const write = (path: string, text: string) => {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  };
  for (const [path, text] of Object.entries({ 'code.rs': ERROR_CODE, ...files }))
    write(`crates/${path}`, text);
  write(
    'generated/caller.ts',
    `import type { ShopBindings } from './types.js'; import './codecs.js';
    export const call = (shop: ShopBindings): number | undefined => shop.place({ itemName: 'tea' });`,
  );
  cpSync(RUNTIME, join(folder, 'runtime'), { recursive: true });
  const args = ['boundary', join(folder, 'crates'), join(folder, 'generated')];
  const { stderr } = spawnSync(await setUpBindgen(), args, { encoding: 'utf8' });
  const typeErrors = () => {
    const options = {
      strict: true,
      target: ts.ScriptTarget.ES2023,
      module: ts.ModuleKind.Preserve,
      types: [],
      skipLibCheck: true,
    };
    const program = ts.createProgram([join(folder, 'generated/caller.ts')], options);
    return ts
      .getPreEmitDiagnostics(program)
      .map((each) => ts.flattenDiagnosticMessageText(each.messageText, ' '));
  };
  return { stderr, typeErrors, load: () => import(join(folder, 'generated/types.ts')) };
}

test('a field that is added in Rust fails the type check of a caller that lacks it', async () => {
  const before = await generate({ 'wasm/shop/lib.rs': order() + BINDING });
  expect(before.typeErrors()).toEqual([]);
  const after = await generate({ 'wasm/shop/lib.rs': order('unit_count: u32') + BINDING });
  expect(after.typeErrors()).toEqual([expect.stringContaining("'unitCount' is missing")]);
});

test('constants are computed, and a name in the same file comes first', async () => {
  const { load } = await generate({
    'a.rs': 'const PIECE: usize = 1;',
    'b.rs': `const PIECE: usize = 1 << 4;
      #[typescript(MAX_FRAME)] const MAX: usize = (PIECE * 3 - 2 + 1_000).div_ceil(PIECE);`,
  });
  expect(await load()).toMatchObject({
    MAX_FRAME: 66,
    ERROR_CODES: ['malformed', 'invalid-argument', 'limit-exceeded', 'unsupported-version'],
  });
});

test.each([
  [
    'a type without an encoding',
    { 'a.rs': `struct Point; ${order('at: Point')}` },
    'Point cannot cross',
  ],
  [
    'tags with a gap',
    { 'a.rs': '#[derive(Wire)] enum Tag { One = 1, Three = 3 }' },
    'not consecutive',
  ],
  [
    'a name that two files declare',
    { 'a.rs': 'const N: usize = 1;', 'b.rs': 'const N: usize = 2;', 'c.rs': order('key: [u8; N]') },
    'several files declare N',
  ],
])('%s stops the build', async (_, files, message) => {
  expect((await generate(files)).stderr).toContain(message);
});
