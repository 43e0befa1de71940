import { TableReader, tablesEvent } from '@rankwatch/core/sweeps';
import type { OutputReader } from './captured-output.ts';

export function readTrialTables(): OutputReader {
  const reader = new TableReader();
  return { write: (text) => reader.write(text), end: (lostBytes) => tablesEvent(reader, lostBytes) };
}
