import { formatCount } from '@rankwatch/core';
import { useState, type ReactNode } from 'react';

const ROWS_AT_FIRST = 6;
const MORE_ROWS = 100;

interface SectionProps<Row> {
  title: string;
  /** Null means that the stack does not reveal them, which must never read as none. */
  rows: readonly Row[] | null;
  children: (shown: readonly Row[]) => ReactNode;
}

/** One of a rank's tables. They can hold thousands of rows, so they unfold on request. */
export function Section<Row>({ title, rows, children }: SectionProps<Row>): ReactNode {
  const [limit, setLimit] = useState(ROWS_AT_FIRST);
  return (
    <section className="drawer-section" aria-label={title}>
      <header>
        <h3>{title}</h3>
        <span className="faint figures">{describeCount(rows)}</span>
      </header>
      {rows && rows.length > 0 && children(rows.slice(0, limit))}
      {rows && rows.length > limit && (
        <button type="button" className="button" onClick={() => setLimit(limit + MORE_ROWS)}>
          Show {Math.min(MORE_ROWS, rows.length - limit)} more
        </button>
      )}
    </section>
  );
}

function describeCount(rows: readonly unknown[] | null): string {
  if (rows === null) return 'not observable';
  return rows.length === 0 ? 'none' : formatCount(rows.length);
}
