/**
 * A table that many ranks share, as one text for each column. Equal texts give the same object, from whichever host they come,
 * so each is checked once and the diagnosis can tell like ranks by identity. That only saves work: no result depends on it.
 */
import type * as z from 'zod';
import { Interner } from '../collections/interner.ts';
import { runLengthsOf, readRunLengths, type RunLengths } from './run-lengths.ts';
import { parseAs, RankwatchError } from './error.ts';
import { limits } from './limits.ts';

/** Estimates of memory. */
const BYTES = { entry: 200, letter: 4, cell: 12 };

interface Field {
  id: number;
  key: string;
  /** `key=` and the column as JSON. */
  text: string;
  /** Nothing for a field of a later release. */
  column: RunLengths<unknown> | undefined;
}

export interface SharedTable<Row> {
  readonly id: number;
  readonly fields: readonly Field[];
  /** What it takes once its rows have been made. */
  readonly bytes: number;
  rows(): Row[];
}

type Cells = Record<string, unknown>;

let lastId = 0;

/** Makes and reads the tables of one kind of row. */
export class TableKind<Row extends Cells> {
  readonly #shape: ReadonlyMap<string, z.ZodType>;
  readonly #maxRows: number;
  readonly #fields = new Interner<Field>();
  readonly #tables = new Interner<SharedTable<Row>>();

  constructor({ shape }: z.ZodType<Row> & { shape: Record<string, z.ZodType> }, maxRows: number) {
    this.#shape = new Map(Object.entries(shape));
    this.#maxRows = maxRows;
  }

  /** It throws for rows that a reader would refuse. */
  of(rows: readonly Row[]): SharedTable<Row> {
    return this.#tables.get(JSON.stringify(rows), () =>
      this.read(
        [...this.#shape.keys()]
          .filter((key) => rows.some((row) => row[key] !== undefined))
          .map((key) => `${key}=${JSON.stringify(runLengthsOf(rows.map((row) => row[key])))}`),
      ),
    );
  }

  read(texts: readonly string[]): SharedTable<Row> {
    const fields = texts.map((text) => this.#fields.get(text, this.#readField));
    return this.#tables.get(fields.map(({ id }) => id).join(), () => this.#join(fields));
  }

  readonly #readField = (text: string): Field => {
    const key = text.slice(0, Math.max(0, text.indexOf('=')));
    const schema = this.#shape.get(key);
    const parse = (value: unknown): unknown => schema && parseAs(schema, value, `the column ${key}`);
    const json = text.slice(key.length + 1);
    const column = schema && readRunLengths(parseJson(json), parse, this.#maxRows);
    // Rows share a list only until a rank's tables are unfolded or shown.
    if (column && column.nestedLetters > limits.outlines.unfoldedLength)
      throw new RankwatchError(
        'malformed',
        `a column can have at most ${limits.outlines.unfoldedLength} letters once its runs are written out`,
      );
    return { id: ++lastId, key, text, column };
  };

  #join(fields: Field[]): SharedTable<Row> {
    const columns = new Map(fields.flatMap(({ key, column }) => (column ? [[key, column]] : [])));
    const [length = 0, other] = new Set([...columns.values()].map((column) => column.length));
    if (other !== undefined) throw new RankwatchError('malformed', "a table's columns differ in length");
    for (const [key, schema] of length > 0 ? this.#shape : []) {
      const usual: unknown = columns.has(key) ? undefined : parseAs(schema, undefined, `the column ${key}`);
      if (usual !== undefined) columns.set(key, runLengthsOf([usual]));
    }
    const letters = fields.reduce((sum, { text }) => sum + text.length, 0);
    let rows: Row[] | undefined;
    return {
      id: ++lastId,
      fields,
      bytes: BYTES.entry + BYTES.letter * letters + BYTES.cell * length * this.#shape.size,
      // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- Every field has been checked by its own schema.
      rows: () => (rows ??= rowsOf([...columns], length) as Row[]),
    };
  }
}

function rowsOf(columns: [string, RunLengths<unknown>][], length: number): Cells[] {
  const rows: Cells[] = [];
  for (let index = 0; index < length; index++) {
    const row: Cells = {};
    for (const [key, column] of columns) {
      const value = column.at(index);
      if (value !== undefined) row[key] = value;
    }
    rows.push(row);
  }
  return rows;
}

function parseJson(text: string): unknown {
  if (text.length > limits.outlines.columnLength)
    throw new RankwatchError(
      'malformed',
      `a column can have at most ${limits.outlines.columnLength} letters`,
    );
  try {
    return JSON.parse(text);
  } catch {
    throw new RankwatchError('malformed', 'a column is not JSON');
  }
}
