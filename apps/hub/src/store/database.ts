/** The only file that touches libsql. */
import { messageOf, parseAs, RankwatchError } from '@rankwatch/core';
import { CamelCasePlugin, Kysely, SqliteDialect } from 'kysely';
import Libsql from 'libsql';
import type * as z from 'zod';
import type { Tables } from './tables.ts';

export type Database = Kysely<Tables>;

/** SQLite's primary result codes. It gives `io` where the file system has no room for its journal. */
export const SQLITE = { busy: 5, io: 10, corrupt: 11, full: 13, notADatabase: 26 };

const KEPT_STATEMENTS = 200;

export const sqliteCodeOf = (error: unknown): number | undefined =>
  error instanceof Libsql.SqliteError ? (error.rawCode ?? 0) & 0xff : undefined;

export function damagedError(file: string, detail: string, cause?: unknown): RankwatchError {
  const remedy = `with the hub stopped, move it away with its -wal and -shm files, and restore a \`rankwatch backup\` in its place, or start with an empty store`;
  return new RankwatchError('unavailable', `${file} is damaged (${detail}); ${remedy}`, cause);
}

export function openDatabase(file: string): Database {
  const libsql = new Libsql(file);

  function explained<Result>(work: () => Result): Result {
    try {
      return work();
    } catch (error) {
      prepared.clear();
      const code = sqliteCodeOf(error);
      if (code === SQLITE.corrupt || code === SQLITE.notADatabase)
        throw damagedError(file, messageOf(error), error);
      if (code !== SQLITE.full && code !== SQLITE.io) throw error;
      const message = `the disk of ${file} is full or failing (${messageOf(error)}); free some space there`;
      throw new RankwatchError('unavailable', message, error);
    }
  }

  /** libsql leaves a prepared statement that finds the database locked running, and then nothing commits. `exec` does not. */
  function withWriteLock(sql: string, run: () => Libsql.RunResult): Libsql.RunResult {
    if (libsql.inTransaction || !/^(begin$|insert|replace|update|delete)/i.test(sql)) return run();
    libsql.exec('BEGIN IMMEDIATE');
    if (sql === 'begin') return { changes: 0, lastInsertRowid: 0 };
    try {
      const result = run();
      libsql.exec('COMMIT');
      return result;
    } finally {
      if (libsql.inTransaction) libsql.exec('ROLLBACK');
    }
  }

  /** Preparing a statement costs more than running it. A pragma does its work as it is prepared, so it is not kept. */
  const prepared = new Map<string, Libsql.Statement>();
  function statementOf(sql: string): Libsql.Statement {
    const statement = prepared.get(sql) ?? libsql.prepare(sql);
    prepared.delete(sql);
    if (/^\s*(select|insert|replace|update|delete)/i.test(sql)) prepared.set(sql, statement);
    for (const oldest of prepared.keys())
      if (prepared.size <= KEPT_STATEMENTS || !prepared.delete(oldest)) break;
    return statement;
  }

  const database = {
    close() {
      prepared.clear();
      libsql.close();
    },
    /** After a full disk SQLite rolls back by itself, and Kysely must know. Asking a closed database aborts libsql. */
    get inTransaction() {
      return libsql.open && libsql.inTransaction;
    },
    prepare(sql: string) {
      const statement = explained(() => statementOf(sql));
      return {
        reader: statement.reader,
        all: (values: readonly unknown[]) => explained(() => statement.all(bindable(values))),
        run: (values: readonly unknown[]) =>
          explained(() => withWriteLock(sql, () => statement.run(bindable(values)))),
        iterate: (values: readonly unknown[]) => statement.iterate(bindable(values)),
      };
    },
  };
  return new Kysely({ dialect: new SqliteDialect({ database }), plugins: [new CamelCasePlugin()] });
}

/** Waits for the transaction that is under way. */
export const closeDatabase = (database: Database): Promise<void> =>
  database.connection().execute(() => database.destroy());

/** Binding a boolean or a lone Buffer aborts libsql, so values always travel as an array, with numbers for booleans. */
const bindable = (values: readonly unknown[]): unknown[] =>
  values.map((value) => (typeof value === 'boolean' ? Number(value) : value));

/** The values of a query whose `record` column holds JSON. */
export async function recordsOf<Value>(
  schema: z.ZodType<Value>,
  query: { execute(): Promise<{ record: string }[]> },
): Promise<Value[]> {
  return (await query.execute()).map(({ record }) => parseAs(schema, JSON.parse(record), 'a stored row'));
}
