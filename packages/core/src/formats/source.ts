/** Words for a place's source, which the dashboard and the Markdown report share. */
import type { SourceExcerpt } from '../model/source.ts';

const TAB_WIDTH = 8;

interface Shown {
  source: string | null;
  excerpt: Pick<SourceExcerpt, 'isNewer' | 'problem'> | null;
}

/** What the reader must know of it, if anything. */
export function sourceCaveat({ source, excerpt }: Shown): string | undefined {
  if (source === null) return 'The program has no source line here. Build it with -g.';
  if (!excerpt)
    return 'Its lines are not here. Source is kept only in memory, unless `watch` is given --with-source.';
  if (excerpt.problem !== null) return `The source cannot be read: ${excerpt.problem}.`;
  return excerpt.isNewer
    ? 'The file is newer than the program, so these may not be the lines that run.'
    : undefined;
}

/** With spaces for tabs, and without the indentation that all of them share. */
export function alignSource(lines: readonly string[]): string[] {
  const spaced = lines.map((line) =>
    line
      .trimEnd()
      .split('\t')
      .reduce((done, part) => done + ' '.repeat(TAB_WIDTH - (done.length % TAB_WIDTH)) + part),
  );
  const indent = Math.min(...spaced.filter(Boolean).map((line) => line.length - line.trimStart().length));
  return spaced.map((line) => line.slice(indent));
}
