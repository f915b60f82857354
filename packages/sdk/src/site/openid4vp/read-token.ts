import { QuorateError } from '../../runtime/errors.js';
import { parseJson } from '../../runtime/json.js';
import { QUERY_ID } from './write-request.js';

/** Room for either format's largest answer. The body's own limit has bounded its length. */
const SHAPE = { depth: 8, values: 2 ** 12 };

/** The one answer in a `vp_token`, not yet checked. */
export function readToken(text: string): object {
  const token = parseJson(text, { ...SHAPE, length: text.length }, 'The vp_token');
  const [[id, answers] = [], ...others] = Object.entries(Object(token) as Record<string, unknown>);
  const [answer, ...more] = Array.isArray(answers) ? (answers as unknown[]) : [];
  const isOne = id === QUERY_ID && others.length + more.length === 0;
  if (isOne && typeof answer === 'object' && answer) return answer;
  throw new QuorateError('malformed', `The vp_token must hold one object, under "${QUERY_ID}".`);
}
