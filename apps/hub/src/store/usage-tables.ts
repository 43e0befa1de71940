/** A day counts from 1970, in UTC. `coreMs` includes the part that is self-reported. */
interface Daily {
  day: number;
  owner: string;
  coreMs: number;
  selfReportedCoreMs: number;
}

/** What was watched. The row of the owner '' is the sum of all owners'. */
export type DayRow = Daily & Record<'jobs' | 'watchedJobs', number>;
/** What was stuck. */
export type HangRow = Daily & Record<'account' | 'application' | 'kind', string> & { hangs: number };
export type BlameRow = Record<'host' | 'job' | 'run' | 'kind' | 'owner' | 'application', string> & {
  at: number;
};

export interface UsageTables {
  usageRecords: { key: string; writtenDay: number; record: string };
  usageDays: DayRow;
  usageHangs: HangRow;
  usageBlames: BlameRow;
}
