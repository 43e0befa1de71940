import { formatDuration, sortRanks, type RunView } from '@rankwatch/core';
import type { ReactNode } from 'react';
import { useKeys } from '../keys/use-key.ts';
import type { Blame } from '../ranks/blame.ts';
import { NoRanks } from '../run/no-ranks.tsx';
import { useChoose, useRunSearch, type RunSearch } from '../run/selection.ts';
import { shownStepOf } from '../steps/shown-step.ts';
import { Panel } from '../ui/panel.tsx';
import { Segments } from '../ui/segments.tsx';
import { GoToRank } from './go-to-rank.tsx';
import { MapLegend } from './map-legend.tsx';
import { RankGroups } from './rank-groups.tsx';
import { RankMap } from './rank-map.tsx';
import './rank-map.css';

const COLORS: { value: RunSearch['color']; label: string }[] = [
  { value: undefined, label: 'State' },
  { value: 'waited', label: 'Time waited' },
];

export function RankMapPanel({
  run,
  present,
  blame,
}: {
  run: RunView;
  present: RunView;
  blame: Blame;
}): ReactNode {
  const { color, rank = -1 } = useRunSearch();
  const choose = useChoose();
  const open = (next: number | undefined): void => {
    if (next !== undefined && next >= 0 && next < run.worldSize) choose({ rank: next });
  };
  useKeys({
    m: () => choose({ color: color ? undefined : 'waited' }),
    j: () => open(rank + 1),
    k: () => open(rank - 1),
    c() {
      const culprits = sortRanks(blame.culprits);
      open(culprits.find((each) => each > rank) ?? culprits[0]);
    },
  });

  if (run.worldSize === 0) {
    return (
      <Panel title={subjectOf(present)}>
        <div className="panel-body">
          <NoRanks run={run} />
        </div>
      </Panel>
    );
  }
  const tools = (
    <div className="rank-map-tools">
      <Segments
        label="Colour the map by"
        options={COLORS}
        chosen={color}
        onChoose={(value) => choose({ color: value })}
      />
      <GoToRank worldSize={run.worldSize} />
    </div>
  );
  return (
    <Panel title={titleOf(present, run.pastMs)} aside={tools}>
      <RankMap run={run} culprits={blame.culprits} showsWaits={color === 'waited'} />
      <MapLegend run={run} culpritCount={blame.culprits.size} showsWaits={color === 'waited'} />
      <RankGroups groups={run.groups} omitted={run.omittedGroups} />
    </Panel>
  );
}

const subjectOf = ({ step, stepCount }: RunView): string =>
  stepCount > 1 ? `Ranks of step ${step}` : 'Ranks';

function titleOf(present: RunView, pastMs: number | null): string {
  const subject = subjectOf(present);
  if (pastMs !== null) return `${subject} after ${formatDuration(pastMs)}`;
  if (present.endedAt !== null || shownStepOf(present)?.outcome) return `${subject}, as last seen`;
  if (present.status === 'lost') return `${subject}, as last known`;
  return present.isRecording ? `${subject}, as recorded` : subject;
}
