import { join } from 'node:path';

import ts from 'typescript';
import { expect, test } from 'vitest';

test('types flow from a definition to requests and results', () => {
  const root = join(import.meta.dirname, '../../..');
  const { config } = ts.readConfigFile(join(root, 'tsconfig.json'), ts.sys.readFile);
  const { options } = ts.parseJsonConfigFileContent(config, ts.sys, root);
  const path = join(import.meta.dirname, 'fixtures/credential-types.ts');
  const program = ts.createProgram([path], options);
  const file = program.getSourceFile(path);
  const faults = program.getSemanticDiagnostics(file).map(({ start, messageText }) => {
    const { line } = file.getLineAndCharacterOfPosition(start);
    return `line ${line + 1}: ${ts.flattenDiagnosticMessageText(messageText, ' ')}`;
  });
  expect(faults).toEqual([]);
});
