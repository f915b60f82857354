// Imports point one way. Each source folder lists its folders and files from the lowest up, and each
// may import only those before it. Names that are joined by | may import each other.

const LAYERS = {
  'packages/sdk/src': `generated|runtime|addon.ts|no-addon.ts|inflate|websocket wasm threads node worker
    signatures adaptor research credential protocol committee vault verifier falcon wallet passkey w3c
    sign-in site internal`,
  'packages/issuer/src': `generated types errors.ts release.ts time.ts abort.ts files.ts validation.ts
    fields.ts wasm.ts store mesh threads server policy context.ts records revocation signing publishing member ceremony options.ts
    node.ts issuer.ts local-orders.ts local.ts index.ts cli/io cli/config cli/proposals cli/monitoring cli/wallet
    cli/commands`,
  'packages/swap/src': `generated common chains/[^/]+$ chains/bitcoin chains/evm protocol relay recovery
    engine/model engine/decide engine api testing/network testing/conformance`,
  'apps/wallet/src': 'shared ui demo backup access settings cards issuance present swaps',
};

const pattern = (folder, layers) => `^${folder}/(${layers.join('|')})(/|$)`;
const forbid = (name, from, to) => ({ name, severity: 'error', from: { path: from }, to });

/** What no list names is on top, like the entries of a package, and nothing listed may import it. */
const layerRules = Object.entries(LAYERS).flatMap(([folder, text]) =>
  text.split(/\s+/).map((layer, index, all) =>
    forbid('imports-point-down', pattern(folder, [layer]), {
      path: `^${folder}/`,
      pathNot: pattern(folder, all.slice(0, index + 1)),
    }),
  ),
);

export default {
  forbidden: [
    ...layerRules,
    forbid('no-circles', '.', { circular: true }),
    forbid('resolvable', '.', { couldNotResolve: true }),
    forbid('sdk-stands-alone', '^packages/sdk/', { path: '^(apps|packages/(issuer|swap))/' }),
    forbid('packages-share-only-sdk-entries', '^packages/(issuer|swap)/', {
      path: '^(apps|packages)/',
      pathNot: '^packages/($1/|sdk/src/(internal/)?[^/]+$)',
    }),
    forbid('only-its-entry-imports-testing', '^packages/swap/src/(?!testing[./])', {
      path: '^packages/swap/src/testing[./]',
    }),
    forbid('apps-use-public-entries', '^apps/', {
      path: '^packages/\\w+/src/.+/',
      pathNot: '/site/(wallet|openid4vp|openid4vp/wallet).ts$',
    }),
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
