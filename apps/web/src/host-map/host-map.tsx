import { hostStateAt, type HostMap } from '@rankwatch/core';
import { useCallback, useMemo, useRef, type KeyboardEvent, type MouseEvent, type ReactNode } from 'react';
import { Canvas, type DrawContext } from '../ui/canvas.tsx';
import { useElementWidth } from '../ui/element-width.ts';
import { drawHosts } from './draw-hosts.ts';
import { hostAt, layOutHosts, placeOf } from './host-grid.ts';
import { needsAttention } from './host-look.ts';

interface HostMapProps {
  map: HostMap;
  captionId: string;
  /** Hosts go by name here, since their places change as others come and go. */
  chosen: string | undefined;
  pointed: string | undefined;
  onChoose: (host: string | undefined) => void;
  onPoint: (host: string | undefined) => void;
}

export function HostMapCanvas({
  map: { hosts, states },
  captionId,
  chosen,
  pointed,
  onChoose,
  onPoint,
}: HostMapProps): ReactNode {
  const frame = useRef<HTMLDivElement>(null);
  const width = useElementWidth(frame);
  const grid = useMemo(() => layOutHosts(hosts.length, width), [hosts.length, width]);
  const draw = useCallback(
    (drawing: DrawContext) => drawHosts(drawing, grid, { hosts, states }),
    [grid, hosts, states],
  );

  const hostUnder = ({ nativeEvent }: MouseEvent): string | undefined =>
    hosts[hostAt(grid, nativeEvent.offsetX, nativeEvent.offsetY) ?? -1];
  const toggle = (host: string | undefined): void => onChoose(host === chosen ? undefined : (host ?? chosen));

  function nextInTrouble(after: number): number {
    const troubled = [...hosts.keys()].filter((index) => needsAttention(hostStateAt({ states }, index)));
    return troubled.find((index) => index > after) ?? troubled[0] ?? Math.max(0, after);
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const at = Math.max(0, hosts.indexOf(pointed ?? ''));
    const targets: Record<string, number> = {
      ArrowLeft: at - 1,
      ArrowRight: at + 1,
      ArrowUp: at - grid.columns,
      ArrowDown: at + grid.columns,
      Home: 0,
      End: hosts.length - 1,
      n: nextInTrouble(at),
    };
    const target = targets[event.key];
    if (target !== undefined) onPoint(hosts[target] ?? hosts[at]);
    else if (event.key === 'Enter' || event.key === ' ') toggle(pointed);
    else if (event.key === 'Escape' && chosen !== undefined) onChoose(undefined);
    else return;
    event.preventDefault();
  }

  return (
    <div ref={frame} className="host-map">
      <Canvas
        width={width}
        height={grid.height}
        draw={draw}
        role="application"
        aria-label="Host map"
        aria-describedby={captionId}
        tabIndex={0}
        style={{ cursor: pointed === undefined ? 'default' : 'pointer' }}
        onPointerMove={(event) => onPoint(hostUnder(event))}
        onPointerLeave={() => onPoint(undefined)}
        onClick={(event) => toggle(hostUnder(event))}
        onFocus={() => onPoint(pointed ?? chosen ?? hosts[nextInTrouble(-1)])}
        onBlur={() => onPoint(undefined)}
        onKeyDown={onKeyDown}
      />
      {[chosen, pointed].map((host, key) => {
        const index = host === undefined ? -1 : hosts.indexOf(host);
        const { x: left, y: top } = placeOf(grid, index);
        const style = { left, top, width: grid.cellWidth, height: grid.cellHeight };
        return index !== -1 && <span key={key} className="host-map-outline" style={style} />;
      })}
    </div>
  );
}
