import { countOf, describeIdling, type SharedStall } from '@rankwatch/core';
import { Link } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { Icon } from '../ui/icon.tsx';
import { Prose } from '../verdict/prose.tsx';

/** What many stuck jobs have in common. `listed` is the one whose jobs the list shows. */
export function SharedStalls({
  stalls,
  listed,
}: {
  stalls: SharedStall[];
  listed: string | null;
}): ReactNode {
  if (stalls.length === 0) return null;
  return (
    <section className="panel shared-stalls" data-hue="red" aria-label="Stuck together">
      {stalls.map(({ key, sentence, nextStep, jobCount, idling }) => (
        <div key={key} className="shared-stall">
          <Icon name="warning" />
          <div>
            <h2>
              <Prose text={sentence} />
            </h2>
            <p>
              {idling && <strong>{describeIdling(idling)} or more. </strong>}
              <Prose text={nextStep} />
            </p>
          </div>
          <Link
            from="/"
            search={(search) => ({ ...search, stall: key === listed ? undefined : key })}
            resetScroll={false}
            className="button"
          >
            {key === listed ? 'List the other stuck jobs' : `List these ${countOf(jobCount, 'job')}`}
          </Link>
        </div>
      ))}
    </section>
  );
}
