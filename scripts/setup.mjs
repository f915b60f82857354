// Installs the build tools that are missing. Every other script does this first.

import { step } from './lib/process.mjs';
import { script } from './lib/setup.mjs';

await script(() => step('All tools are ready'));
