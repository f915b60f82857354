const FIRST_ALLOWANCE = 64;
const ALLOWANCE_PER_POST = 8;
/** In milliseconds, while the allowance lasts and after it. */
const PROMPT = 5;
const SLOW = 10_000;

/**
 * Gathers changes into calls of a listener. Each call makes the engine ask its chains, so a relay that
 * could cause any number would use up a back end's quota. Only our own posts earn prompt calls.
 */
export class WakeThrottle {
  #allowance = FIRST_ALLOWANCE;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(private readonly listener: () => void) {}

  onPost(): void {
    const isDelayed = this.#allowance === 0 && this.#timer !== undefined;
    this.#allowance += ALLOWANCE_PER_POST;
    if (!isDelayed) return;
    this.cancel();
    this.wake();
  }

  wake(): void {
    if (this.#timer !== undefined) return;
    const delay = this.#allowance > 0 ? PROMPT : SLOW;
    this.#allowance = Math.max(0, this.#allowance - 1);
    this.#timer = setTimeout(() => {
      this.#timer = undefined;
      this.listener();
    }, delay);
  }

  cancel(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }
}
