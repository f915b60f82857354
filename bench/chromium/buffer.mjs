// Dock needs Node's `Buffer` as it loads, and brings this package for pages to supply it.

import { Buffer } from 'buffer';

globalThis.Buffer = Buffer;
