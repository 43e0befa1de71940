/** Numbers the names that ranks share, such as calls and sites, and forgets one as its last rank does. 0 stands for null. */
export class NameTable {
  /** Of all names that are in use. */
  length = 0;
  readonly #numbers = new Map<string, number>();
  readonly #names: (string | null)[] = [null];
  readonly #users: number[] = [0];
  readonly #unused: number[] = [];

  get count(): number {
    return this.#numbers.size;
  }

  nameOf(number = 0): string | null {
    return this.#names[number] ?? null;
  }

  /** Returns the name's number. Each of the users gives it back with `release`. */
  use(name: string | null, users: number): number {
    if (name === null) return 0;
    let number = this.#numbers.get(name);
    if (number === undefined) {
      number = this.#unused.pop() ?? this.#names.length;
      this.#numbers.set(name, number);
      this.#names[number] = name;
      this.length += name.length;
    }
    this.#users[number] = (this.#users[number] ?? 0) + users;
    return number;
  }

  release(number = 0): void {
    if (number === 0 || (this.#users[number] = (this.#users[number] ?? 0) - 1) > 0) return;
    const name = this.#names[number] ?? '';
    this.#numbers.delete(name);
    this.#names[number] = null;
    this.#unused.push(number);
    this.length -= name.length;
  }
}
