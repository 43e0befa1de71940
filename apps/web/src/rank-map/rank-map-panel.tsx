import { formatDuration, unfoldCodes, type RunPageView, type TimeView } from '@rankwatch/core';
import { useMemo, type ReactNode } from 'react';
import { useKeys } from '../keys/use-key.ts';
import { blameOf, type Blame } from '../ranks/blame.ts';
import { NoRanks } from '../run/no-ranks.tsx';
import { useChoose, useRunSearch, type MapColor } from '../run/selection.ts';
import { shownStepOf } from '../steps/shown-step.ts';
import { Panel } from '../ui/panel.tsx';
import { Segments } from '../ui/segments.tsx';
import { losesTime } from '../views/view-choice.ts';
import { GoToRank } from './go-to-rank.tsx';
import { MapLegend } from './map-legend.tsx';
import { RankGroups } from './rank-groups.tsx';
import { RankMap } from './rank-map.tsx';
import { usefulSharesOf } from './useful-shares.ts';
import './rank-map.css';

const COLORS: { value: MapColor; label: string }[] = [
  { value: 'state', label: 'State' },
  { value: 'waited', label: 'Time waited' },
  { value: 'useful', label: 'Useful time' },
];

export function RankMapPanel({
  run,
  present,
  blame,
  time,
}: {
  run: RunPageView;
  present: RunPageView;
  blame: Blame;
  time: TimeView | undefined;
}): ReactNode {
  const { color: chosen, rank = -1 } = useRunSearch();
  const colors = COLORS.filter(({ value }) => value !== 'useful' || present.isTimed);
  // By state, the ranks of a slow job all look alike.
  const color = chosen ?? (losesTime(present) ? 'useful' : 'state');
  const shares = useMemo(() => (color === 'useful' ? usefulSharesOf(time) : undefined), [color, time]);
  const { foldedStates, foldedWaitLevels } = run;
  const states = useMemo(() => unfoldCodes(foldedStates), [foldedStates]);
  const shownLevels = color === 'waited' ? foldedWaitLevels : '';
  const levels = useMemo(() => unfoldCodes(shownLevels), [shownLevels]);
  const coloring = useMemo(() => ({ states, levels, shares, blame }), [states, levels, shares, blame]);
  const choose = useChoose();
  const open = (next: number | undefined): void => {
    if (next !== undefined && next >= 0 && next < run.worldSize) choose({ rank: next });
  };
  useKeys({
    m: () =>
      choose({ color: colors[colors.findIndex(({ value }) => value === color) + 1]?.value ?? 'state' }),
    j: () => open(rank + 1),
    k: () => open(rank - 1),
    c() {
      // The verdict's come first, wherever the time cursor is.
      const now = blameOf(present);
      const culprits = [now.culprits, blame.culprits, now.named].find(({ size }) => size > 0) ?? blame.named;
      open(culprits.from(rank + 1) ?? culprits.from(0));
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
      <GoToRank worldSize={run.worldSize} />
      <Segments
        label="Colour the map by"
        options={colors}
        chosen={color}
        onChoose={(value) => choose({ color: value })}
      />
    </div>
  );
  return (
    <Panel title={titleOf(present, run.pastMs)} aside={tools}>
      <RankMap run={run} coloring={coloring} />
      <MapLegend run={run} blame={blame} color={color} time={time} />
      <RankGroups groups={run.groups} omitted={run.omittedGroups} />
    </Panel>
  );
}

const subjectOf = ({ step, stepCount }: RunPageView): string =>
  stepCount > 1 ? `Ranks of step ${step}` : 'Ranks';

function titleOf(present: RunPageView, pastMs: number | null): string {
  const subject = subjectOf(present);
  if (pastMs !== null) return `${subject} after ${formatDuration(pastMs)}`;
  if (present.endedAt !== null || shownStepOf(present)?.outcome) return `${subject}, as last seen`;
  if (present.status === 'lost') return `${subject}, as last known`;
  return present.isRecording ? `${subject}, as recorded` : subject;
}
