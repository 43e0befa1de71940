import {
  formatCount,
  formatPercent,
  formatRanks,
  nameState,
  printable,
  type RankShare,
} from '@rankwatch/core';
import {
  useCallback,
  useId,
  useMemo,
  useState,
  type KeyboardEvent,
  type MouseEvent,
  type ReactNode,
} from 'react';
import { useSelectedRank, useSelectRank } from '../run/selection.ts';
import { describeBound } from '../time-use/time-wording.ts';
import { Canvas, type DrawContext } from '../ui/canvas.tsx';
import { drawMap } from './draw-map.ts';
import type { Cell, Coloring } from './map-cells.ts';
import { cellAt, cellBeyond, hostAt, type MapLayout } from './map-layout.ts';

interface MapCanvasProps {
  label: string;
  width: number;
  layout: MapLayout;
  cells: Cell[];
  coloring: Coloring;
  /** Said while no cell is pointed at. */
  about?: string;
}

export function MapCanvas({
  label,
  width,
  layout,
  cells,
  coloring: { shares, blame },
  about,
}: MapCanvasProps): ReactNode {
  const captionId = useId();
  const selected = useSelectedRank();
  const select = useSelectRank();
  const [cursor, setCursor] = useState<number | null>(null);
  const shareHue = shares?.isOutOfDate ? 'grey' : 'blue';
  const draw = useCallback(
    (drawing: DrawContext) => drawMap(drawing, layout, cells, shareHue),
    [layout, cells, shareHue],
  );
  const selectedIndex = useMemo(
    () => (selected === undefined ? -1 : layout.places.findIndex(({ ranks }) => ranks.includes(selected))),
    [layout, selected],
  );

  const pointed = cursor === null ? undefined : cells[cursor];
  const cellUnder = ({ nativeEvent }: MouseEvent): number | null =>
    cellAt(layout, nativeEvent.offsetX, nativeEvent.offsetY);
  const startingCell = (): number =>
    selectedIndex === -1
      ? Math.max(
          0,
          cells.findIndex((cell) => (blame.culprits.size > 0 ? cell.isCulprit : cell.isNamed)),
        )
      : selectedIndex;

  function open(index: number | null): void {
    const cell = index === null ? undefined : cells[index];
    if (cell) select(cell.rank);
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const target = moveCursor(layout, cursor ?? 0, event.key);
    if (target !== undefined) setCursor(target);
    else if (event.key === 'Enter' || event.key === ' ') open(cursor);
    else return;
    event.preventDefault();
  }

  return (
    <>
      <div className="rank-map-frame">
        <Canvas
          width={width}
          height={layout.height}
          draw={draw}
          role="application"
          aria-label={label}
          aria-describedby={captionId}
          tabIndex={0}
          style={{ cursor: pointed ? 'pointer' : 'default' }}
          onPointerMove={(event) => setCursor(cellUnder(event))}
          onPointerLeave={() => setCursor(null)}
          onClick={(event) => open(cellUnder(event))}
          onFocus={() => setCursor(cursor ?? startingCell())}
          onBlur={() => setCursor(null)}
          onKeyDown={onKeyDown}
        />
        {[cells[selectedIndex], pointed].map(
          (cell, index) =>
            cell && (
              <span
                key={index}
                className="rank-map-outline"
                style={{ left: cell.place.x, top: cell.place.y, width: layout.side, height: layout.side }}
              />
            ),
        )}
      </div>
      <p id={captionId} className="rank-map-caption figures" aria-live="polite">
        {pointed ? (
          describeCell(pointed, shares?.median ?? 0)
        ) : (
          <span className="faint">{about ?? describeMap(layout, shares !== undefined)}</span>
        )}
      </p>
    </>
  );
}

function moveCursor(layout: MapLayout, cell: number, key: string): number | undefined {
  const last = layout.places.length - 1;
  if (key === 'ArrowUp' || key === 'ArrowDown') return cellBeyond(layout, cell, key === 'ArrowUp' ? -1 : 1);
  const targets: Record<string, number> = {
    ArrowLeft: Math.max(0, cell - 1),
    ArrowRight: Math.min(last, cell + 1),
    Home: 0,
    End: last,
  };
  return targets[key];
}

function describeMap({ ranksPerCell, hostsPerBlock, hasLabels }: MapLayout, showsShares: boolean): string {
  const which = `the ${showsShares ? 'least typical' : 'worst'} of ${formatCount(ranksPerCell)} ranks`;
  if (hostsPerBlock > 1) return `A cell is ${which}, on ${formatCount(hostsPerBlock)} hosts.`;
  if (ranksPerCell > 1) return `A block is a host, and a cell ${which}.`;
  return `${hasLabels ? '' : 'A block is a host. '}Click a rank, or use the arrow keys and Enter.`;
}

function describeCell({ rank, state, isCulprit, isNamed, share, place }: Cell, median: number): string {
  const { ranks } = place;
  const among =
    ranks.length > 1 ? ` (the ${share ? 'least typical' : 'worst'} of ${formatRanks(ranks, 2)})` : '';
  const mark = isCulprit ? ', culprit' : isNamed ? ', named by an advisory' : '';
  const shown = share === undefined ? nameState(state) : describeShare(share, median);
  return `Rank ${rank} on ${printable(hostAt(place, rank))}: ${shown}${mark}${among}`;
}

function describeShare(share: RankShare | null, median: number): string {
  if (!share) return 'useful time not known';
  return share.isOwn
    ? `useful ${formatPercent(share.useful)} of the time`
    : `useful time ${describeBound(share, median)}`;
}
