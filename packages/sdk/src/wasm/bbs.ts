import { bbsCodecs } from '../generated/codecs.js';
import { build } from '../generated/credentials-bbs.js';
import type { BbsBindings } from '../generated/types.js';
import { base } from './base.js';

/** The Rust code of plain BBS and BBS+. */
export const bbsModule = /* @__PURE__ */ base.extend<BbsBindings>(build, bbsCodecs);
