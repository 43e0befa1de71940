/**
 * The only file that touches libsql. Binding a boolean or a lone Buffer aborts the whole process there,
 * so parameters are typed to exclude the one and always travel as an array to rule out the other.
 */
import { messageOf, parseAs, RankwatchError } from '@rankwatch/core';
import Libsql from 'libsql';
import type * as z from 'zod';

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

  /** SQLite says "disk I/O error" where the file system has no room for its journal. */
  function writing(work: () => unknown): void {
    try {
      work();
    } catch (error) {
      if (error instanceof RankwatchError || !/disk is full|disk I\/O error/.test(messageOf(error)))
        throw error;
      throw new RankwatchError(
        'unavailable',
        `the disk of ${file} is full or failing (${messageOf(error)}); free some space there`,
        error,
      );
    }
  }

  return {
    execute: (sql) => writing(() => database.exec(sql)),
    run: (sql, ...parameters) => writing(() => database.prepare(sql).run(parameters)),
    select: (row, sql, ...parameters) =>
      database
        .prepare(sql)
        .all(parameters)
        .map((found) => parseAs(row, found, 'a stored row')),
    transaction(work) {
      database.exec('BEGIN');
      try {
        work();
        writing(() => database.exec('COMMIT'));
      } catch (error) {
        try {
          database.exec('ROLLBACK');
        } catch {
          // After a full disk SQLite has rolled back by itself, and this error would hide that one.
        }
        throw error;
      }
    },
    close: () => void database.close(),
  };
}
