/** How a finding or an advisory is laid out. The first line says what is wrong and where, and the second what to do. */
import { countOf } from '../../formats/units.ts';
import type { Evidence } from '../../model/finding.ts';
import { countRows, fitLine, whereTheRestIs } from './screen.ts';

/** The most that each part takes of a screen. */
const ROWS = { headline: 6, nextStep: 5, ranks: 2, evidence: 4 };

export interface Notice {
  title: string;
  summary: string;
  nextStep: string;
  /** The ranks and hosts that it names. It may be empty. */
  named: string;
  evidence: readonly Pick<Evidence, 'text' | 'view'>[];
}

/** Without `maxRows`, nothing is left out. */
export function noticeLines(
  { title, summary, nextStep, named, evidence }: Notice,
  maxRows?: number,
): string[] {
  const parts: [line: string, rows: number][] = [
    [`${title}: ${summary}`, ROWS.headline],
    [`  next step: ${nextStep}`, ROWS.nextStep],
  ];
  if (named) parts.push([`  ${named}`, ROWS.ranks]);
  const cited = evidence.map(({ text }) => `  - ${text}`);
  const whole = [...parts.map(([line]) => line), ...cited];
  if (maxRows === undefined || countRows(whole) <= maxRows) return whole;

  const head = parts.map(([line, rows]) => fitLine(line, rows));
  let room = maxRows - countRows(head) - 1;
  const kept = new Map<number, string>();
  // A sort's last line may only count the rest of it, and would mislead after a gap.
  const cutSorts = new Set<string>();
  for (const { index, sort } of mostVariedFirst(evidence)) {
    const line = fitLine(cited[index] ?? '', ROWS.evidence);
    if (countRows([line]) > room) cutSorts.add(sort);
    if (cutSorts.has(sort)) continue;
    kept.set(index, line);
    room -= countRows([line]);
  }
  const omitted = cited.length - kept.size;
  return [
    ...head,
    ...cited.flatMap((_, index) => kept.get(index) ?? []),
    whereTheRestIs(omitted > 0 ? countOf(omitted, 'more line') : 'shortened'),
  ];
}

/** One line of each sort, then of a second of each, so that six ranks' waits do not crowd out the one line on the network. */
function mostVariedFirst(evidence: Notice['evidence']): { index: number; sort: string }[] {
  const counts = new Map<string, number>();
  return evidence
    .map(({ text, view }, index) => {
      const sort = view ?? text.replace(/\d[\d,-]*/g, '');
      const turn = counts.get(sort) ?? 0;
      counts.set(sort, turn + 1);
      return { index, sort, turn };
    })
    .toSorted((a, b) => a.turn - b.turn);
}
