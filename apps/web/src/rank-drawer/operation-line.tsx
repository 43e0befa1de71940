import {
  ANY,
  formatBytes,
  formatCount,
  formatWildcard,
  printable,
  type Operation,
  type RankDetail,
} from '@rankwatch/core';
import type { ReactNode } from 'react';
import { RankLink } from '../ranks/rank-link.tsx';
import { communicatorName } from './communicator-wording.ts';

const PEER_ROLES: Record<Operation['kind'], string> = {
  send: 'to',
  'synchronous-send': 'to',
  'buffered-send': 'to',
  receive: 'from',
  probe: 'from',
  collective: 'root',
  'persistent-collective': 'root',
  requests: 'with',
  'one-sided': 'on',
  exposure: 'for',
  opaque: 'with',
};

interface OperationLineProps {
  operation: Operation;
  detail: RankDetail;
  note?: string;
}

export function OperationLine({ operation, detail, note }: OperationLineProps): ReactNode {
  const { kind, call, peer, site } = operation;
  return (
    <div className="operation figures">
      <code>{printable(call)}</code>
      {site && <code className="faint">{printable(site)}</code>}
      <p>
        {peer !== null && (
          <span>
            {PEER_ROLES[kind]} {peer === ANY ? 'any rank' : <RankLink rank={peer}>rank {peer}</RankLink>}
          </span>
        )}
        {[...describeArguments(operation, detail), ...(note ? [note] : [])].map((part, index) => (
          <span key={index}>{part}</span>
        ))}
      </p>
    </div>
  );
}

function describeArguments({ kind, tag, bytes, comm, sequence }: Operation, detail: RankDetail): string[] {
  const parts: string[] = [];
  if (tag !== null)
    parts.push(kind === 'persistent-collective' ? `start ${tag}` : `tag ${formatWildcard(tag)}`);
  if (bytes !== null) parts.push(formatBytes(bytes));
  if (kind === 'collective' && sequence > 0) parts.push(`collective ${formatCount(sequence)}`);
  if (comm !== null) parts.push(communicatorName(detail, comm));
  return parts;
}
