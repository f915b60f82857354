const node = require('node:vm').runInThisContext('globalThis');

for (const name of ['TextDecoder', 'TextEncoder', 'crypto', 'Response', 'DecompressionStream'])
  Object.defineProperty(globalThis, name, { value: node[name] });
