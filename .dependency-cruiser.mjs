// Imports point one way. Each list names the folders and files of a source folder from the lowest
// up, and each may import only those before it. Names in one entry may import each other.

const LAYERS = {
  'packages/sdk/src': [
    'generated runtime addon.ts no-addon.ts inflate websocket',
    'wasm',
    'node',
    'worker',
    'signatures',
    'adaptor',
    'research',
    'credential',
    'protocol',
    'committee',
    'vault',
    'verifier',
    'falcon',
    'wallet',
    'internal',
  ],
  'packages/issuer/src': [
    'generated',
    'types',
    'errors.ts release.ts time.ts abort.ts files.ts validation.ts wasm.ts',
    'store',
    'mesh',
    'threads',
    'server',
    'policy',
    'context.ts',
    'records',
    'signing',
    'member',
    'ceremony',
    'options.ts',
    'node.ts',
    'issuer.ts',
    'local.ts',
    'index.ts',
    'cli/io',
    'cli/config',
    'cli/proposals',
    'cli/monitoring',
    'cli/commands',
  ],
  'packages/swap/src': [
    'generated',
    'common',
    'chains/[^/]+$',
    'chains/bitcoin',
    'chains/evm',
    'protocol',
    'relay',
    'recovery',
    'engine/model',
    'engine/decide',
    'engine',
    'api',
  ],
  'apps/wallet/src': [
    'shared',
    'ui',
    'demo',
    'backup',
    'access',
    'cards',
    'issuance',
    'present',
    'swaps',
  ],
};

const pattern = (folder, layers) => `^${folder}/(${layers.join('|').replaceAll(' ', '|')})(/|$)`;

/** What no list names is on top, like the entries of a package, and nothing listed may import it. */
const layerRules = Object.entries(LAYERS).flatMap(([folder, layers]) =>
  layers.map((layer, index) => ({
    name: 'imports-point-down',
    severity: 'error',
    from: { path: pattern(folder, [layer]) },
    to: { path: `^${folder}/`, pathNot: pattern(folder, layers.slice(0, index + 1)) },
  })),
);

export default {
  forbidden: [
    ...layerRules,
    { name: 'no-circles', severity: 'error', from: {}, to: { circular: true } },
    { name: 'resolvable', severity: 'error', from: {}, to: { couldNotResolve: true } },
    {
      name: 'sdk-stands-alone',
      severity: 'error',
      from: { path: '^packages/sdk/' },
      to: { path: '^(apps|packages/(issuer|swap))/' },
    },
    {
      name: 'packages-share-only-the-sdk',
      severity: 'error',
      from: { path: '^packages/(issuer|swap)/' },
      to: { path: '^(apps|packages)/', pathNot: '^packages/($1/|sdk/src/(internal/)?[^/]+$)' },
    },
    {
      name: 'apps-use-public-entries',
      severity: 'error',
      from: { path: '^apps/' },
      to: { path: '^packages/', pathNot: '^packages/\\w+/src/[^/]+$' },
    },
  ],
  options: {
    // Imports of types count too.
    tsPreCompilationDeps: true,
    // Vite's imports with a query name no module.
    exclude: { path: '\\?' },
    doNotFollow: { path: 'node_modules' },
    enhancedResolveOptions: {
      exportsFields: ['exports'],
      conditionNames: ['quorate-source', 'node', 'import', 'default'],
    },
  },
};
