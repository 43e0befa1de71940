import {
  formatCount,
  printable,
  type WaitEdge,
  type WaitEnd,
  type WaitGroup,
  type WaitView,
} from '@rankwatch/core';
import { useEffect, useMemo, useRef, type CSSProperties, type ReactNode } from 'react';
import { CallName } from '../ranks/call-name.tsx';
import { nameGroup } from '../ranks/name-group.ts';
import { RankLink } from '../ranks/rank-link.tsx';
import { StateLabel } from '../ranks/state-label.tsx';
import { useElementWidth } from '../ui/element-width.ts';
import { Icon } from '../ui/icon.tsx';
import { describeMessage, layOutGraph, type Box, type NodeId } from './graph-layout.ts';

/** A wide graph shrinks this far, and then scrolls. */
const SMALLEST_ZOOM = 0.75;

const END_NAMES: Record<WaitEnd, string> = { 'any-rank': 'any rank', library: 'library or network' };

const kindOf = ({ isInCycle, isTransfer }: WaitEdge): string =>
  isInCycle ? 'cycle' : isTransfer ? 'transfer' : 'wait';
const styleOf = ({ x, y, width, height }: Box): CSSProperties => ({ left: x, top: y, width, height });

export function WaitGraph({ view: { groups, edges } }: { view: WaitView }): ReactNode {
  const { width, height, boxes, routes } = useMemo(() => layOutGraph({ groups, edges }), [groups, edges]);
  const frame = useRef<HTMLDivElement>(null);
  const room = useElementWidth(frame) || width;
  const groupOf = (id: NodeId): WaitGroup | undefined => groups.find((group) => group.id === id);
  const nameOf = (id: NodeId): string =>
    typeof id === 'string' ? END_NAMES[id] : nameGroup(groupOf(id) ?? { ranks: '', count: 0 });

  // A graph that has to scroll starts with its cycle in view.
  const zoom = Math.max(SMALLEST_ZOOM, Math.min(1, (room - 1) / width));
  const cycle = edges.flatMap(({ from, isInCycle }) => (isInCycle ? (boxes.get(from) ?? []) : []));
  const middle = cycle.reduce((sum, box) => sum + (box.x + box.width / 2) / cycle.length, 0);
  const startLeft = Math.round(middle * zoom - room / 2);
  useEffect(() => {
    frame.current?.scrollTo({ left: startLeft });
  }, [startLeft]);

  return (
    <div ref={frame} className="table-scroll">
      <div className="wait-graph" style={{ width, height, zoom }}>
        <svg width={width} height={height} aria-hidden="true">
          {['wait', 'transfer', 'cycle'].map((kind) => (
            <marker
              key={kind}
              id={`head-${kind}`}
              data-kind={kind}
              viewBox="0 0 10 10"
              refX={9}
              refY={5}
              markerUnits="userSpaceOnUse"
              markerWidth={11}
              markerHeight={11}
              orient="auto"
            >
              <path d="M0 1l10 4-10 4z" />
            </marker>
          ))}
          {routes.map(({ edge, path }, index) => (
            <path
              key={index}
              className="wait-edge"
              data-kind={kindOf(edge)}
              d={path}
              markerEnd={`url(#head-${kindOf(edge)})`}
            />
          ))}
        </svg>
        <ul aria-label="Groups of ranks">
          {[...boxes].map(([id, box]) => {
            const group = groupOf(id);
            return (
              <li
                key={id}
                className={group ? 'wait-node' : 'wait-end'}
                style={styleOf(box)}
                data-culprit={group?.isCulprit}
                data-selected={group?.isSelected}
              >
                {group ? (
                  <Group group={group} loops={edges.filter(({ from, to }) => from === id && to === id)} />
                ) : (
                  nameOf(id)
                )}
              </li>
            );
          })}
        </ul>
        <ul aria-label="Waits">
          {routes
            .toSorted((a, b) => edges.indexOf(a.edge) - edges.indexOf(b.edge))
            .map(({ edge, label }, index) => (
              <li
                key={index}
                className="wait-label"
                data-kind={kindOf(edge)}
                style={{ left: label.x, top: label.y }}
              >
                <span className="visually-hidden">
                  {nameOf(edge.from)} on {nameOf(edge.to)}
                  {edge.isInCycle && ', in the cycle'}:{' '}
                </span>
                <code>{printable(edge.call)}</code> <span>{describeMessage(edge)}</span>
              </li>
            ))}
        </ul>
      </div>
    </div>
  );
}

function Group({ group, loops }: { group: WaitGroup; loops: WaitEdge[] }): ReactNode {
  const { id, count, hosts, state, isCulprit } = group;
  const { call, site } = group.place ?? group;
  return (
    <RankLink rank={id} className="wait-node-link">
      <p className="wait-node-name" title={nameGroup(group)}>
        {isCulprit && <Icon name="target" />}
        <strong>{count > 4 ? `${formatCount(count)} ranks` : nameGroup(group)}</strong>{' '}
        <span className="faint">{count > 4 ? group.ranks : printable(hosts)}</span>
      </p>
      <p>
        <StateLabel state={state} sleep={group.sleep} /> {call && <CallName call={call} state={state} />}
      </p>
      <p className="faint">
        {site && <code>{printable(site)}</code>} {count > 4 && `on ${printable(hosts)}`}
      </p>
      {loops.map((edge, index) => (
        <p
          key={index}
          className="wait-loop"
          data-kind={kindOf(edge)}
          title={`${printable(edge.call)} ${describeMessage(edge)}`}
        >
          <Icon name="repeat" /> {count > 1 ? 'for each other' : 'for itself'},{' '}
          {describeMessage(edge) || printable(edge.call)}
        </p>
      ))}
    </RankLink>
  );
}
