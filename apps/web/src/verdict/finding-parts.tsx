import {
  capitalize,
  countOf,
  countRanks,
  hostsOfRanks,
  isOfTime,
  type PackedAdvisory,
  type Finding,
  type RunPageView,
} from '@rankwatch/core';
import { useMemo, type ReactNode } from 'react';
import { RankChips } from '../ranks/rank-chips.tsx';
import { nameHosts } from '../run/host-names.ts';
import { StepContext } from '../run/selection.ts';
import { Icon } from '../ui/icon.tsx';
import { Timestamp } from '../ui/timestamp.tsx';
import { EvidenceList } from './evidence-list.tsx';
import { nameKind } from './kind-name.ts';
import { Prose } from './prose.tsx';

const CERTAINTY_MEANS: Record<Finding['certainty'], string> = {
  proven: 'No posted operation can satisfy these waits.',
  suspected: 'Nothing has moved for the stall time. The finding is withdrawn if the ranks move again.',
};

const NO_HOSTS: string[] = [];

export function FindingLabels({ finding }: { finding: Finding }): ReactNode {
  return (
    <ul className="finding-labels">
      <li>{nameKind(finding.kind)}</li>
      <li
        title={
          finding.isPostMortem
            ? 'Found after the job had failed, in what its ranks left.'
            : CERTAINTY_MEANS[finding.certainty]
        }
      >
        {capitalize(finding.certainty)}
      </li>
      <li>Layer: {finding.layer}</li>
      <li>
        Found <Timestamp at={finding.openedAt} />
      </li>
    </ul>
  );
}

export function AdvisoryLabels({ advisory }: { advisory: PackedAdvisory }): ReactNode {
  return (
    <ul className="finding-labels">
      <li>{nameKind(advisory.kind)}</li>
      {!isOfTime(advisory) && <li>A correct program can look the same</li>}
      <li>
        Found <Timestamp at={advisory.openedAt} />
      </li>
    </ul>
  );
}

/** Its links lead to its own step. It names hosts only if `run` is of that step, since another's ranks lie elsewhere. */
export function FindingBody({
  run,
  finding,
}: {
  run: RunPageView;
  finding: Finding | PackedAdvisory;
}): ReactNode {
  const { culprits, evidence, nextStep } = finding;
  const isFinding = 'waiting' in finding;
  const waiting = isFinding ? finding.waiting : [];
  const { hosts, placement } = run;
  const isPlaced = run.step === finding.step;
  const culpritHosts = useMemo(
    () => (isPlaced ? hostsOfRanks({ hosts, placement }, culprits) : []),
    [isPlaced, hosts, placement, culprits],
  );
  // A slow rank is no bad host: an advisory on time blames only the hosts that it names.
  const isOnTime = !isFinding && isOfTime(finding);
  const blamedHosts = isOnTime ? (finding.hosts ?? NO_HOSTS) : culpritHosts;
  const hostlist = useMemo(
    () => nameHosts(blamedHosts, { hosts, hostlist: run.hostlist }),
    [blamedHosts, hosts, run.hostlist],
  );
  const blamesNobody = isOnTime && culprits.length + blamedHosts.length === 0;
  return (
    <StepContext value={finding.step}>
      <div className="finding-body" data-blames-nobody={blamesNobody}>
        <div className="finding-ranks">
          {(culprits.length > 0 || !isOnTime) && (
            <div>
              <h3>{countRanks(culprits) === 1 ? 'Culprit' : 'Culprits'}</h3>
              {culprits.length > 0 ? (
                <RankChips
                  label="Culprits"
                  ranks={culprits}
                  areCulprits={isFinding && finding.status === 'open'}
                />
              ) : (
                <p className="faint">No rank stands out.</p>
              )}
            </div>
          )}
          {blamedHosts.length > 0 && (
            <div>
              <h3>
                {blamedHosts.length === 1 ? 'Host' : 'Hosts'}
                {isOnTime && ' at fault'}
              </h3>
              <p className="finding-hosts">{hostlist}</p>
            </div>
          )}
          {waiting.length > 0 && (
            <div className="finding-waiting">
              <h3>{countOf(countRanks(waiting), 'rank')} waiting</h3>
              <RankChips label="Waiting ranks" ranks={waiting} maxChips={3} />
            </div>
          )}
        </div>
        <div className="finding-advice">
          <h3>
            <Icon name="arrow" />
            Next step
          </h3>
          <p>
            <Prose text={nextStep} />
          </p>
        </div>
        <EvidenceList evidence={evidence} isOpen={finding.status === 'open'} />
      </div>
    </StepContext>
  );
}
