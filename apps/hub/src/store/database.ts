/**
 * The only file that touches libsql. Binding a boolean or a lone Buffer aborts the whole process there,
 * so parameters are typed to exclude the one and always travel as an array to rule out the other.
 */
import { parseAs } from '@rankwatch/core';
import Libsql from 'libsql';
import type { z } from 'zod';

type Parameter = string | number | Buffer | null;

export interface Database {
  /** Runs statements that take no parameters. */
  execute(sql: string): void;
  run(sql: string, ...parameters: Parameter[]): void;
  select<Row>(row: z.ZodType<Row>, sql: string, ...parameters: Parameter[]): Row[];
  transaction(work: () => void): void;
  close(): void;
}

export function openDatabase(file: string): Database {
  const database = new Libsql(file);
  return {
    execute: (sql) => void database.exec(sql),
    run: (sql, ...parameters) => void database.prepare(sql).run(parameters),
    select: (row, sql, ...parameters) =>
      database
        .prepare(sql)
        .all(parameters)
        .map((found) => parseAs(row, found, 'a stored row')),
    transaction: (work) => database.transaction(work)(),
    close: () => void database.close(),
  };
}
