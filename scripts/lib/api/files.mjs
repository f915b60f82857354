import { readEntries } from './declarations.mjs';
import { reference } from './reference.mjs';
import { report } from './report.mjs';

export const PAGES = 'docs/api';

/** What the report and the reference should hold, by path. The packages must be built. */
export async function apiFiles() {
  const commands = await Promise.all([
    import('../../../packages/issuer/dist/cli/program.js'),
    import('../../../packages/swap/dist/cli/program.js'),
  ]);
  const programs = commands.map(({ buildProgram }) => buildProgram());
  const entries = readEntries();
  const pages = (await reference(entries)).map(([path, text]) => [`docs/${path}`, text]);
  return new Map([['test/api-report.txt', report(entries, programs)], ...pages]);
}
