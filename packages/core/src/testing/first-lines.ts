/** What the terminal owes to every finding and advisory that a test of the rules makes. For tests only. */
import type { Advice } from '../model/advisory.ts';
import { packFinding, type Conclusion } from '../model/finding.ts';
import { advisoryLines } from '../reports/terminal/advisory-lines.ts';
import { FINDING_ROWS, findingLines } from '../reports/terminal/finding-lines.ts';
import { SCREEN_ROWS } from '../reports/terminal/screen.ts';

const OPEN = { id: 1, step: '0', status: 'open', openedAt: 0, withdrawnAt: null } as const;

/** Counted apart from the product, as a terminal of 80 columns wraps bytes. */
export function wrappedRows(lines: readonly string[]): number {
  return lines.reduce((sum, line) => sum + Math.ceil(new Blob([`rankwatch: ${line}`]).size / 80), 0);
}

/** Throws unless it fits, and its first two lines hold its whole sentence and its whole next step. */
export function requireFirstLinesSuffice(told: Conclusion | Advice): void {
  const [lines, maxRows] =
    'certainty' in told
      ? [findingLines(packFinding({ ...told, ...OPEN }), true, FINDING_ROWS), FINDING_ROWS]
      : [advisoryLines({ ...told, ...OPEN }, true, SCREEN_ROWS), SCREEN_ROWS];
  const [first = '', second = ''] = lines;
  if (wrappedRows(lines) > maxRows || !first.endsWith(told.summary) || !second.endsWith(told.nextStep))
    throw new Error(`the terminal would say too much, or cut what matters:\n${lines.join('\n')}`);
}
