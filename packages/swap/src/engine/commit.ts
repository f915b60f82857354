import type { SwapState } from '../protocol/state.js';
import type { SwapContext } from './context.js';

/** Makes a state durable, and only then the current one. */
export async function commit(context: SwapContext, state: SwapState): Promise<void> {
  if (JSON.stringify(state) === JSON.stringify(context.state)) return;
  await context.options.save(state);
  context.state = state;
}
