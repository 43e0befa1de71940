/** Readers of one value of a file. Each throws a usage error, which its `Field` gives a name and a line. */
import { RankwatchError } from '../model/error.ts';

export function fail(problem: string): never {
  throw new RankwatchError('usage', problem);
}

export function parseWhole(text: string): number {
  return /^\d{1,12}$/.test(text) ? Number(text) : fail(`"${text}" is not a whole number`);
}

export function parseSwitch(text: string): boolean {
  if (/^(true|false|yes|no|on|off)$/i.test(text)) return /^(true|yes|on)$/i.test(text);
  return fail(`"${text}" is not true or false`);
}

export const oneOf =
  <Value extends string>(choices: readonly Value[]) =>
  (text: string): Value =>
    choices.find((each) => each === text) ?? fail(`"${text}" is not one of ${choices.join(', ')}`);

export const within =
  (parse: (text: string) => number, lowest: number, highest: number, range: string) =>
  (text: string): number => {
    const value = parse(text);
    return value >= lowest && value <= highest ? value : fail(`it must be from ${range}`);
  };
