import { limits } from '@rankwatch/core';
import { countIn, textIn } from '../app/search-text.ts';

/** What the reader has chosen on a sweep's page, as it lives in the address. */
export interface SweepSearch {
  /** Without it, the latest. */
  run?: string | undefined;
  /** Without it, what was usual before. */
  against?: string | undefined;
  cell?: string | undefined;
  table?: string | undefined;
  size?: number | undefined;
  page?: number | undefined;
}

export function parseSweepSearch({
  run,
  against,
  cell,
  table,
  size,
  page,
}: Record<string, unknown>): SweepSearch {
  return {
    run: textIn(run),
    against: textIn(against),
    cell: textIn(cell, limits.sweepFileLength),
    table: textIn(table),
    size: countIn(size),
    page: countIn(page),
  };
}

/** `?name=nightly` edits that sweep. */
export function parseEditorSearch({ name }: Record<string, unknown>): { name?: string | undefined } {
  return { name: textIn(name) };
}
