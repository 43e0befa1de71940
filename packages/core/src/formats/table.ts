import { printable } from './text.ts';

/** Pads every column to its widest cell. */
export function tableLines(rows: string[][]): string[] {
  const shown = rows.map((row) => row.map(printable));
  const widthOf = (column: number): number => Math.max(...shown.map((row) => row[column]?.length ?? 0));
  const widths = shown[0]?.map((_, column) => widthOf(column)) ?? [];
  return shown.map((row) => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join('  '));
}

/** Swedish happens to write dates as ISO 8601 does, and unlike `toISOString` this keeps the local time zone. */
export const formatTime = (ms: number): string => new Date(ms).toLocaleString('sv');
