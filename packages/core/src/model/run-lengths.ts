/** One field of many rows, as runs of equal or evenly spaced values. */
import { RankwatchError } from './error.ts';

interface Run<Value> {
  first: Value;
  count: number;
  stride: number;
}

export class RunLengths<Value> {
  readonly length: number;
  readonly #runs: readonly Run<Value>[];
  #values: Value[] | undefined;

  constructor(runs: readonly Run<Value>[]) {
    this.#runs = runs;
    this.length = runs.reduce((sum, { count }) => sum + count, 0);
  }

  /** How many values it holds once it has been read. */
  get weight(): number {
    return this.#runs.length > 1 ? this.length : 1;
  }

  /** The length of its lists and objects as JSON, with each as often as it stands. */
  get nestedLetters(): number {
    return this.#runs.reduce(
      (sum, { first, count }) =>
        sum + (first && typeof first === 'object' ? count * JSON.stringify(first).length : 0),
      0,
    );
  }

  at(index: number): Value | undefined {
    const only = this.#runs[0];
    if (only?.count === this.length) return valueAt(only, index);
    if (!this.#values) {
      this.#values = [];
      for (const run of this.#runs)
        for (let step = 0; step < run.count; step++) this.#values.push(valueAt(run, step));
    }
    return this.#values[index];
  }

  /** Each item is one value that is no list, `[value, count]`, `[first, count, stride]`, or `[count]` for values that are missing. */
  toJSON(): unknown[] {
    return this.#runs.map(({ first, count, stride }) => {
      if (first === undefined) return [count];
      if (stride !== 0) return [first, count, stride];
      return count === 1 && !Array.isArray(first) ? first : [first, count];
    });
  }
}

function valueAt<Value>({ first, stride }: Run<Value>, step: number): Value {
  // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- Only numbers have a stride.
  return typeof first === 'number' ? ((first + step * stride) as Value) : first;
}

const isWhole = (value: unknown): value is number => Number.isSafeInteger(value);

const isSame = (a: unknown, b: unknown): boolean =>
  a === b || (typeof a === 'object' && typeof b === 'object' && JSON.stringify(a) === JSON.stringify(b));

export function runLengthsOf<Value>(values: readonly Value[]): RunLengths<Value> {
  const runs: Run<Value>[] = [];
  for (const [index, value] of values.entries()) {
    const [run, next] = [runs.at(-1), values[index + 1]];
    // Any two numbers are evenly spaced, so it takes three to make a run of them.
    if (run?.count === 1 && isWhole(run.first) && isWhole(value) && next === 2 * value - run.first)
      run.stride = value - run.first;
    if (run && isSame(valueAt(run, run.count), value)) run.count++;
    else runs.push({ first: value, count: 1, stride: 0 });
  }
  return new RunLengths(runs);
}

/** Reads what `toJSON` gives. `parse` throws for a value that the column cannot have. */
export function readRunLengths<Value>(
  items: unknown,
  parse: (value: unknown) => Value,
  maxLength: number,
): RunLengths<Value> {
  if (!Array.isArray(items)) throw new RankwatchError('malformed', 'a column must be a list');
  let length = 0;
  const runs = items.map((item: unknown): Run<Value> => {
    const parts: unknown[] = Array.isArray(item)
      ? item.length === 1
        ? [undefined, ...item]
        : item
      : [item, 1];
    const [first, count, stride = 0] = parts;
    if (!isWhole(count) || count < 1 || !isWhole(stride) || (stride !== 0 && !isWhole(first)))
      throw new RankwatchError('malformed', 'a column has a run with no proper count or stride');
    length += count;
    if (length > maxLength)
      throw new RankwatchError('malformed', `a column can have at most ${maxLength} values`);
    const run = { first: parse(first), count, stride };
    if (stride !== 0) parse(valueAt(run, count - 1));
    return run;
  });
  return new RunLengths(runs);
}
