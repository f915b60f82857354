import { readProject } from './project.mjs';
import { LAYOUT, reference } from './reference.mjs';
import { report } from './report.mjs';

export const PAGES = 'docs/api';

/** What the report and the reference should hold, by path. The packages must be built. */
export async function apiFiles() {
  const commands = await Promise.all([
    import('../../../packages/issuer/dist/cli/program.js'),
    import('../../../packages/swap/dist/cli/program.js'),
  ]);
  const programs = commands.map(({ buildProgram }) => buildProgram());
  const model = await readProject(LAYOUT);
  const pages = (await reference(model)).map(([path, text]) => [`docs/${path}`, text]);
  return new Map([['test/api-report.txt', report(model.project, programs)], ...pages]);
}
