/**
 * Holds JSON values in about two bytes a number, with nothing lost. It is for memory only, and never stored or sent. Keys and
 * names go into a table that like values share.
 */

/** A list of keys is one item. */
export type PackTable = readonly (string | boolean | null | readonly string[])[];

const WHOLE = 0;
const THOUSANDTHS = 1;
const NUMBER_AS_TEXT = 2;
const TEXT = 3;
const IN_TABLE = 4;
const LIST = 5;
const KINDS = 6;
/** Shorter ones take no more room than their place in the table. */
const SHORTEST_NAME = 4;
const LARGEST = 2 ** 36;

const isSameKeys = (item: PackTable[number], keys: string[]): boolean =>
  Array.isArray(item) && item.length === keys.length && keys.every((key, index) => key === item[index]);

/** The table that it returns is `known`, if that has all that the values need. */
export function pack(
  values: readonly unknown[],
  known: PackTable = [],
): { texts: string[]; table: PackTable } {
  const table = [...known];
  const texts = values.map((value) => {
    const codes: number[] = [];
    write(value, codes, table);
    return String.fromCharCode(...codes);
  });
  if (table.length === known.length) return { texts, table: known };
  // A table that only grew would keep every name that there ever was.
  return known.length > 0 ? pack(values) : { texts, table: table.slice() };
}

function write(value: unknown, codes: number[], table: PackTable[number][]): void {
  if (typeof value === 'number') {
    const thousandths = Math.round(value * 1000);
    if (value < 0 || value >= LARGEST || thousandths / 1000 !== value)
      writeText(NUMBER_AS_TEXT, `${value}`, codes);
    else if (Number.isInteger(value)) writeToken(WHOLE, value, codes);
    else writeToken(THOUSANDTHS, thousandths, codes);
  } else if (typeof value === 'string' && value.length < SHORTEST_NAME) writeText(TEXT, value, codes);
  else if (typeof value === 'string' || typeof value === 'boolean' || value === null) {
    const index = table.indexOf(value);
    writeToken(IN_TABLE, index === -1 ? table.push(value) - 1 : index, codes);
  } else if (Array.isArray(value)) {
    writeToken(LIST, value.length, codes);
    for (const item of value) write(item, codes, table);
  } else if (typeof value === 'object') {
    const keys = Object.keys(value);
    const index = table.findIndex((item) => isSameKeys(item, keys));
    writeToken(IN_TABLE, index === -1 ? table.push(keys) - 1 : index, codes);
    for (const item of Object.values(value)) write(item, codes, table);
  } else throw new TypeError(`a value of type ${typeof value} is not JSON`);
}

/** Seven bits a character, the lowest first. */
function writeToken(kind: number, count: number, codes: number[]): void {
  let rest = count * KINDS + kind;
  for (; rest >= 128; rest = Math.floor(rest / 128)) codes.push(128 + (rest % 128));
  codes.push(rest);
}

function writeText(kind: number, text: string, codes: number[]): void {
  writeToken(kind, text.length, codes);
  for (let at = 0; at < text.length; at++) codes.push(text.charCodeAt(at));
}

export function unpack(text: string, table: PackTable): unknown {
  let at = 0;
  const read = (): unknown => {
    let token = 0;
    for (let scale = 1, code = 128; code >= 128; scale *= 128)
      token += ((code = text.charCodeAt(at++)) % 128) * scale;
    const count = Math.floor(token / KINDS);
    switch (token % KINDS) {
      case WHOLE:
        return count;
      case THOUSANDTHS:
        return count / 1000;
      case NUMBER_AS_TEXT:
        return Number(text.slice(at, (at += count)));
      case TEXT:
        return text.slice(at, (at += count));
      case LIST: {
        const items: unknown[] = [];
        while (items.length < count) items.push(read());
        return items;
      }
      default: {
        const item = table[count];
        if (typeof item !== 'object' || item === null) return item;
        const fields: Record<string, unknown> = {};
        for (const key of item) fields[key] = read();
        return fields;
      }
    }
  };
  return read();
}
