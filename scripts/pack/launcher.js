#!/usr/bin/env node
// Starts this package's command, if the SDK of the same release is installed. Node's own error
// would invite `npm install @quorate/sdk`, and on a registry that name may be a stranger's.

import { createRequire } from 'node:module';

const require = createRequire(import.meta.url);
const { name, version, bin } = require('../package.json');

function sdkVersion() {
  try {
    return require('@quorate/sdk/package.json').version;
  } catch (error) {
    if (error.code === 'MODULE_NOT_FOUND') return undefined;
    throw error;
  }
}

const found = sdkVersion();
if (found === version) {
  await import(`./${Object.keys(bin)[0]}.js`);
} else {
  console.error(
    `${name} needs @quorate/sdk ${version}, and found ${found ?? 'none'}. Install quorate-sdk-${version}.tgz by its path. Do not install it by name: it is on no registry.`,
  );
  process.exitCode = 1;
}
