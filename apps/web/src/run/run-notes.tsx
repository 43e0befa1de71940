import { printable, printableLines, type Note } from '@rankwatch/core';
import type { ReactNode } from 'react';
import { Icon } from '../ui/icon.tsx';
import { Timestamp } from '../ui/timestamp.tsx';

export function RunNotes({ notes }: { notes: Note[] }): ReactNode {
  if (notes.length === 0) return null;
  return (
    <section className="panel run-notes" aria-label="Notes" tabIndex={0}>
      {notes.toReversed().map(({ person, at, text }, index) => (
        <article key={notes.length - index}>
          <Icon name="note" />
          <p>{printableLines(text)}</p>
          <span className="faint small">
            {printable(person)}, <Timestamp at={at} />
          </span>
        </article>
      ))}
    </section>
  );
}
