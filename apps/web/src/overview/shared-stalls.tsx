import { countOf, describeIdling } from '@rankwatch/core';
import type { Overview } from '@rankwatch/hub';
import { Link } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { Icon } from '../ui/icon.tsx';
import { Prose } from '../verdict/prose.tsx';

/** What many stuck jobs have in common. */
export function SharedStalls({ overview }: { overview: Overview }): ReactNode {
  const { stalls, listedStall: listed, stuckCount } = overview;
  if (stalls.length === 0) return null;
  const others = stalls.reduce((rest, { jobCount }) => rest - jobCount, stuckCount);
  const back = others > 0 ? `List the ${countOf(others, 'other job')} with a finding` : 'Hide these jobs';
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
            {key === listed ? back : `List these ${countOf(jobCount, 'job')}`}
          </Link>
        </div>
      ))}
    </section>
  );
}
