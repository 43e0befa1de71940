/** Gives the same object for the same key, for as long as anything else holds that object. */
export class Interner<Value extends object> {
  readonly #known = new Map<string, WeakRef<Value>>();
  readonly #collected = new FinalizationRegistry<string>((key) => {
    if (!this.#known.get(key)?.deref()) this.#known.delete(key);
  });

  get(key: string, make: (key: string) => Value): Value {
    const known = this.#known.get(key)?.deref();
    if (known) return known;
    const value = make(key);
    this.#known.set(key, new WeakRef(value));
    this.#collected.register(value, key);
    return value;
  }
}
