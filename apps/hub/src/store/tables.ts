import type { OutboxTables } from './outbox-tables.ts';
import type { SessionTables } from './session-tables.ts';
import type { UsageTables } from './usage-tables.ts';

export interface StepRow {
  id: string;
  worldSize: number;
  watchedRanks: number;
  outcome: string | null;
}

/** `culprits` are ranges, and `hosts` those that the finding blames. */
export type FindingRow = Text<'step' | 'kind' | 'layer' | 'certainty' | 'status' | 'culprits' | 'summary'> &
  Numbers<'id' | 'openedAt'> & { hosts: string[] };

type Text<Column extends string> = Record<Column, string>;
type Numbers<Column extends string> = Record<Column, number>;

/** What the migrations make, in camel case. No column is a boolean, since binding one aborts libsql. */
export interface Tables extends SessionTables, OutboxTables, UsageTables {
  runs: Text<'id' | 'owner' | 'listing' | 'categories' | 'searchText'> &
    Numbers<'startedAt' | 'writtenAt' | 'recordingBytes' | 'isLive' | 'hasRows'> &
    Record<'jobId' | 'launchedOn', string | null> &
    // Null until the run is in the search index.
    Record<'place' | 'endedAt', number | null>;
  /** Of each owner: the runs that are not live, when the oldest of those was written, and the bytes of all. */
  runTotals: Text<'owner'> & Numbers<'ended' | 'bytes'> & { oldestAt: number | null };
  commonWords: Text<'word'>;
  runChunks: { run: string; position: number; content: Buffer | ArrayBuffer };
  steps: StepRow & { run: string };
  findings: Omit<FindingRow, 'hosts'> & { run: string };
  blamedHosts: Text<'run' | 'step' | 'host'> & { finding: number };
  retention: Numbers<'runs' | 'bytes'>;
  auditLog: Text<'person' | 'action'> & { at: number; run: string | null };
  hosts: Text<'name' | 'record'>;
  sweeps: Text<'name' | 'record'>;
  sweepRuns: Text<'id' | 'sweep' | 'record'> & { startedAt: number };
  sweepJudgements: Text<'sweep' | 'basis' | 'record'>;
  sweepCells: Text<'run' | 'name' | 'record'> & { isFailing: number };
}
