import { severityOf, type RunPageView } from '@rankwatch/core';
import { useDeferredValue, useMemo, useRef, type ReactNode } from 'react';
import { useSelectedRank } from '../run/selection.ts';
import { useElementWidth } from '../ui/element-width.ts';
import { MapCanvas } from './map-canvas.tsx';
import { readCells, type Cell, type Coloring } from './map-cells.ts';
import { hostsAround, hostsOf, layOutMap, type MapLayout, type Place } from './map-layout.ts';

/** Where a cell stands for so many ranks, a second map shows those of one cell apart. */
const NEARBY_FROM = 16;
const NEARBY_HEIGHT = 110;

export function RankMap({
  run: { hosts, placement, worldSize },
  coloring,
}: {
  run: RunPageView;
  coloring: Coloring;
}): ReactNode {
  const frame = useRef<HTMLDivElement>(null);
  const width = useElementWidth(frame);
  // In a deferred render the browser gets a turn between laying a million ranks out, weighing them and drawing them.
  const isMeasured = useDeferredValue(width > 0);
  const all = useMemo(
    () => (isMeasured ? hostsOf({ hosts, placement, worldSize }) : []),
    [isMeasured, hosts, placement, worldSize],
  );
  const layout = useMemo(() => layOutMap(all, width), [all, width]);
  return (
    <div className="rank-map">
      <div ref={frame}>
        <WholeMap {...{ width, layout, coloring }} />
      </div>
    </div>
  );
}

function WholeMap({
  width,
  layout,
  coloring,
}: {
  width: number;
  layout: MapLayout;
  coloring: Coloring;
}): ReactNode {
  const cells = useMemo(() => readCells(layout, coloring), [layout, coloring]);
  const selected = useSelectedRank();
  const focus = useMemo(
    () => (layout.ranksPerCell >= NEARBY_FROM ? focusOf(cells, selected) : undefined),
    [layout, cells, selected],
  );
  return (
    <>
      <MapCanvas label="Rank map" {...{ width, layout, cells, coloring }} />
      {focus && <NearbyRanks place={focus.place} rank={selected ?? focus.rank} {...{ width, coloring }} />}
    </>
  );
}

/** The selected rank's cell, or else the first with a rank that is blamed, or that is not even waiting. */
function focusOf(cells: Cell[], selected: number | undefined): Cell | undefined {
  if (selected !== undefined) return cells.find(({ place }) => place.ranks.includes(selected));
  return (
    cells.find(({ isCulprit }) => isCulprit) ??
    cells.find(({ isNamed }) => isNamed) ??
    cells.find(({ state }) => severityOf(state) > severityOf('waiting'))
  );
}

function NearbyRanks({
  place,
  rank,
  width,
  coloring,
}: {
  place: Place;
  rank: number;
  width: number;
  coloring: Coloring;
}): ReactNode {
  const layout = useMemo(() => layOutMap(hostsAround(place), width, NEARBY_HEIGHT), [place, width]);
  const cells = useMemo(() => readCells(layout, coloring), [layout, coloring]);
  const about = `The ranks near rank ${rank}. Click a cell of the whole map for others.`;
  return <MapCanvas label="Nearby ranks" {...{ width, layout, cells, coloring, about }} />;
}
