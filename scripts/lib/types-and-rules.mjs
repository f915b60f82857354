// Runs TypeScript's checks and ESLint on one program, since building it is most of the work of each.

import { ESLint } from 'eslint';
import ts from 'typescript';

import { TYPED_FILES } from '../../eslint.config.js';
import { root } from './process.mjs';

const host = {
  getCanonicalFileName: (name) => name,
  getCurrentDirectory: () => root,
  getNewLine: () => '\n',
};

function report(diagnostics) {
  process.stdout.write(ts.formatDiagnostics(diagnostics, host));
  if (diagnostics.length > 0) process.exitCode = 1;
}

const { fileNames, options, errors } = ts.getParsedCommandLineOfConfigFile(
  `${root}/tsconfig.json`,
  {},
  { ...ts.sys, onUnRecoverableConfigFileDiagnostic: (failure) => report([failure]) },
);
const program = ts.createProgram(fileNames, options, undefined, undefined, errors);
report(ts.getPreEmitDiagnostics(program));

const parserOptions = { programs: [program] };
const overrideConfig = { files: TYPED_FILES, languageOptions: { parserOptions } };
const eslint = new ESLint({ cwd: root, overrideConfig });
const results = await eslint.lintFiles('.');
process.stdout.write(await (await eslint.loadFormatter()).format(results));
// Warnings count too.
if (results.some(({ messages }) => messages.length > 0)) process.exitCode = 1;
