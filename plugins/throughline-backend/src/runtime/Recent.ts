/** Keeps the values of the keys that were last asked for. */
export class Recent<V> {
  readonly #values = new Map<string, V>();

  constructor(private readonly limit: number) {}

  get(key: string, make: () => V): V {
    const value = this.#values.get(key) ?? make();
    // A map keeps the order of insertion.
    this.#values.delete(key);
    this.#values.set(key, value);
    const [oldest] = this.#values.keys();
    if (this.#values.size > this.limit) this.#values.delete(oldest);
    return value;
  }
}
