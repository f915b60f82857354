/** A map that forgets what was used longest ago, once its values weigh more than `capacity`. */
export class Recent<Value> {
  readonly #values = new Map<string, Value>();
  #weight = 0;

  constructor(
    private readonly capacity: number,
    private readonly weigh: (value: Value) => number = () => 1,
  ) {}

  get(key: string): Value | undefined {
    const value = this.#values.get(key);
    if (value !== undefined && this.#values.delete(key)) this.#values.set(key, value);
    return value;
  }

  /** Only for a key that is missing. */
  add(key: string, value: Value): Value {
    this.#values.set(key, value);
    this.#weight += this.weigh(value);
    for (const [oldKey, old] of this.#values) {
      if (this.#weight <= this.capacity) break;
      this.#values.delete(oldKey);
      this.#weight -= this.weigh(old);
    }
    return value;
  }
}
