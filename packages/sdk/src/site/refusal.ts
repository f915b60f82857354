import { QuorateError } from '../runtime/errors.js';
import { WORDS, type Fault } from './words.js';

/** A fault of whoever sent the HTTP request. Any other error is the site's own. */
export class Refusal extends QuorateError {
  constructor(
    readonly status: number,
    code: Fault,
    readonly headers: Record<string, string> = {},
  ) {
    super(code, WORDS[code]);
  }
}
