/** Seeded damage to good input, for fuzzing whatever reads it. */
import { RankwatchError } from '../model/error.ts';
import { seededRandom } from './histories.ts';

const ODD_NUMBERS = [0, 1, 2, 3, -1, 0.5, 255, 65_536, 1_048_575, 2 ** 31, 2 ** 53, 1e300];
const ODD_VALUES = [null, true, false, '', '__proto__', 'constructor', '[::', '\0', '\ud800', [], {}];
const ODD_TEXTS = [
  '',
  ' ',
  '\n',
  '\r',
  '\t',
  '\0',
  '#',
  '[',
  ']',
  ',',
  '-',
  ':',
  '.',
  '0',
  '99999999999999999999',
  '1e999',
  'nan',
  '\u{1f4a5}',
];

const ODD_YAML = [
  '~',
  '[]',
  '{}',
  '[[a]]',
  '{a: b}',
  '*some',
  '*none',
  '!!binary a',
  '"\\ud800"',
  '"\\0"',
  '|\n',
];

export class Damage {
  readonly #random: () => number;

  constructor(seed: number) {
    this.#random = seededRandom(seed);
  }

  pick<Item>(items: readonly Item[]): Item | undefined {
    return items[this.#below(items.length)];
  }

  /** A few stretches are cut out, repeated, or replaced. */
  text(text: string, times = 1 + this.#below(4)): string {
    if (times === 0) return text;
    const [from, length] = [this.#below(text.length), this.#below(2 ** this.#below(7))];
    const other = this.#below(text.length);
    const filling = this.pick([
      this.pick(ODD_TEXTS),
      this.pick(ODD_TEXTS)?.repeat(300),
      text.slice(other, other + length),
    ]);
    return this.text(text.slice(0, from) + filling + text.slice(from + length), times - 1);
  }

  /** One value is damaged or replaced. Most such texts are still YAML, and so reach the code that reads the value. */
  yamlValue(text: string): string {
    const { 0: value = '', index = 0 } =
      this.pick([...text.matchAll(/(?<=: )(?:"[^"]*"|[^\s,[\]{}]+)/g)]) ?? {};
    const instead = this.pick([this.pick(ODD_YAML), JSON.stringify(this.text(value, 1))]);
    return text.slice(0, index) + instead + text.slice(index + value.length);
  }

  /** A copy in which a few values are wrong. Most keep their type, so that they get past a schema to the code behind it. */
  value(value: unknown): unknown {
    const copy: unknown = JSON.parse(JSON.stringify(value));
    const places = placesIn(copy);
    const byKey = [...new Set(places.map(({ key }) => key))];
    for (let times = 1 + this.#below(3); times > 0; times--) {
      const wanted = this.pick(byKey);
      const alike = places.filter(({ key }) => key === wanted);
      const [place, other] = [this.pick(alike), this.pick(alike)];
      if (place && other) Reflect.set(place.holder, place.key, this.#instead(place.value, other.value));
    }
    return copy;
  }

  #instead(value: unknown, sibling: unknown): unknown {
    if (this.#below(8) === 0) return this.pick(ODD_VALUES);
    // A column of an outline's table.
    const [, name, json] = (typeof value === 'string' && /^(\w+=)(\[.*\])$/.exec(value)) || [];
    if (json !== undefined && this.#below(4) > 0) return name + JSON.stringify(this.value(JSON.parse(json)));
    if (typeof value === 'number') return this.pick([...ODD_NUMBERS, value + 1, value - 1]);
    if (typeof value === 'boolean') return !value;
    if (Array.isArray(value))
      return this.pick([[], value.slice(1), value.toReversed(), [...value, ...value]]);
    return typeof value === 'string' && this.#below(2) === 0
      ? this.text(value, 1)
      : JSON.parse(JSON.stringify(sibling));
  }

  #below(limit: number): number {
    return Math.floor(this.#random() * limit);
  }
}

function placesIn(holder: unknown): { holder: object; key: string; value: unknown }[] {
  if (typeof holder !== 'object' || holder === null) return [];
  return Object.entries(holder).flatMap(([key, value]) => [{ holder, key, value }, ...placesIn(value)]);
}

/** What JavaScript or a library says of a bug. A catch-all can pass it on as if it were the input's fault. */
export const UNCLEAR =
  /Cannot (read|set|convert|destructure)|is not (a function|iterable|defined|valid JSON)|Invalid (\w+ length|time value|URL)|call stack|URI malformed|\[object |"code": /;

/** Returns whether `read` took its input. It may refuse that, but only in words. */
export async function isTakenBy(seed: number, read: () => unknown): Promise<boolean> {
  try {
    await read();
    return true;
  } catch (error) {
    if (error instanceof RankwatchError && !UNCLEAR.test(error.message)) return false;
    throw new Error(`seed ${seed}: ${String(error)}`, { cause: error });
  }
}
