import { countOf, printable, type RunListing } from '@rankwatch/core';
import type { Overview } from '@rankwatch/hub';
import { Link } from '@tanstack/react-router';
import { Fragment, useState, type ReactNode } from 'react';
import { Badge } from '../ui/badge.tsx';
import { Prose } from '../verdict/prose.tsx';
import { verdictLook } from '../verdict/verdict-look.ts';
import { arrangeRuns, heldBack, keepPlaces, sectionNames, type SectionRow } from './run-sections.ts';
import { RunTable } from './run-table.tsx';

const MOST_ANNOUNCED = 3;

interface RunListProps {
  overview: Overview;
  limit: number;
  /** They come after the runs with a finding. */
  children: ReactNode;
}

/** Its rows keep their places while the pointer is on it. */
export function RunList({ overview, limit, children }: RunListProps): ReactNode {
  const [frozen, setFrozen] = useState<SectionRow[] | null>(null);
  const current = arrangeRuns(overview);
  const rows = frozen ? keepPlaces(frozen, current) : current;
  const isBehind =
    rows.length !== current.length ||
    current.some(
      ({ run, section }, index) => rows[index]?.run.id !== run.id || rows[index].section !== section,
    );
  return (
    <div
      className="run-sections"
      onPointerEnter={() => setFrozen(rows)}
      onPointerLeave={() => setFrozen(null)}
    >
      {sectionNames.map((name) => {
        const members = rows.filter(({ section }) => section === name);
        return (
          <Fragment key={name}>
            {members.length > 0 && (
              <RunTable section={name} rows={members} overview={overview} limit={limit} />
            )}
            {name === 'Suspect' && children}
          </Fragment>
        );
      })}
      {isBehind && <Changes alarming={heldBack(rows, current)} />}
    </div>
  );
}

/** It floats above the page, so that it moves no row. */
function Changes({ alarming }: { alarming: RunListing[] }): ReactNode {
  const unnamed = alarming.length - MOST_ANNOUNCED;
  return (
    <output className="panel run-list-changes" aria-label="Changes">
      {alarming.slice(0, MOST_ANNOUNCED).map((run) => (
        <Link key={run.id} to="/runs/$id" params={{ id: run.id }}>
          <Badge look={verdictLook(run)} /> <strong>{printable(run.name) || run.id}</strong>{' '}
          <Prose text={run.verdict.sentence} />
        </Link>
      ))}
      {unnamed > 0 && <strong>And {countOf(unnamed, 'more job')} with a finding.</strong>}
      <span className="faint">The list has changed. Move the pointer off it to see.</span>
    </output>
  );
}
