import { formatCount } from '@rankwatch/core';
import {
  useEffect,
  useId,
  useMemo,
  useRef,
  useState,
  type KeyboardEvent,
  type MouseEvent,
  type ReactNode,
} from 'react';
import { stateLooks } from '../ranks/state-look.ts';
import { useSelectedRank, useSelectRank } from '../run/selection.ts';
import { useTheme } from '../theme/theme-store.ts';
import { drawMap } from './draw-map.ts';
import { useElementWidth } from './element-width.ts';
import {
  cellAt,
  cellOf,
  cornerOf,
  layOutMap,
  readCells,
  sideOf,
  type Cell,
  type MapLayout,
} from './map-layout.ts';

export function RankMap({ states, culprits }: { states: string; culprits: ReadonlySet<number> }): ReactNode {
  const frame = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const captionId = useId();
  const width = useElementWidth(frame);
  const selected = useSelectedRank();
  const select = useSelectRank();
  const [cursor, setCursor] = useState<number | null>(null);
  const layout = useMemo(() => layOutMap(states.length, width), [states.length, width]);
  const cells = useMemo(() => readCells(layout, states, culprits), [layout, states, culprits]);

  useEffect(() => {
    const draw = (): void => {
      if (canvas.current && width > 0) drawMap(canvas.current, width, layout, cells);
    };
    draw();
    return useTheme.subscribe(draw);
  }, [width, layout, cells]);

  const pointed = cursor === null ? undefined : cells[cursor];
  const selectedCell = selected !== undefined && selected < layout.ranks ? cellOf(layout, selected) : null;
  const cellUnder = ({ nativeEvent }: MouseEvent): number | null =>
    cellAt(layout, nativeEvent.offsetX, nativeEvent.offsetY);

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
    <div className="rank-map">
      <div ref={frame} className="rank-map-frame">
        <canvas
          ref={canvas}
          role="application"
          aria-label="Rank map"
          aria-describedby={captionId}
          tabIndex={0}
          style={{ height: width > 0 ? layout.height : 0, cursor: pointed ? 'pointer' : 'default' }}
          onPointerMove={(event) => setCursor(cellUnder(event))}
          onPointerLeave={() => setCursor(null)}
          onClick={(event) => open(cellUnder(event))}
          onFocus={() =>
            setCursor(
              cursor ??
                selectedCell ??
                Math.max(
                  0,
                  cells.findIndex((cell) => cell.isCulprit),
                ),
            )
          }
          onBlur={() => setCursor(null)}
          onKeyDown={onKeyDown}
        />
        {selectedCell !== null && <Outline layout={layout} cell={selectedCell} />}
        {cursor !== null && pointed && <Outline layout={layout} cell={cursor} />}
      </div>
      <p id={captionId} className="rank-map-caption figures" aria-live="polite">
        {pointed ? describeCell(layout, pointed) : <span className="faint">{describeMap(layout)}</span>}
      </p>
    </div>
  );
}

function Outline({ layout, cell }: { layout: MapLayout; cell: number }): ReactNode {
  const { x, y } = cornerOf(layout, cell);
  const side = sideOf(layout);
  return <span className="rank-map-outline" style={{ left: x, top: y, width: side, height: side }} />;
}

function moveCursor({ columns, cells }: MapLayout, cell: number, key: string): number | undefined {
  const targets: Record<string, number> = {
    ArrowLeft: cell - 1,
    ArrowRight: cell + 1,
    ArrowUp: cell - columns,
    ArrowDown: cell + columns,
    Home: 0,
    End: cells - 1,
  };
  const target = targets[key];
  return target !== undefined && (target < 0 || target >= cells) ? cell : target;
}

function describeMap({ ranksPerCell }: MapLayout): string {
  const folding = ranksPerCell > 1 ? `Each cell shows the worst of ${formatCount(ranksPerCell)} ranks. ` : '';
  return `${folding}Click a rank, or use the arrow keys and Enter.`;
}

function describeCell(layout: MapLayout, { rank, state, isCulprit }: Cell): string {
  const first = cellOf(layout, rank) * layout.ranksPerCell;
  const last = Math.min(first + layout.ranksPerCell, layout.ranks) - 1;
  const among = last > first ? ` (the worst of ${first}-${last})` : '';
  return `Rank ${rank}: ${stateLooks[state].label.toLowerCase()}${isCulprit ? ', culprit' : ''}${among}`;
}
