/** What a site watches, and what it does about a hang. docs/site.md describes each setting. */
import * as z from 'zod';
import type { Job } from '../model/job.ts';
import type { CodeRule } from '../model/run.ts';
import { listOf } from '../model/scalars.ts';

/** Each does all that the one before it does. */
export const siteActions = ['observe', 'tell', 'end'] as const;

export interface Policy {
  stallAfterMs: number;
  action: (typeof siteActions)[number];
  /** How long a hang must have been proven before its job is ended. */
  graceMs: number;
  /** It only records what it would have ended. */
  isDryRun: boolean;
}

/** A rule holds for a job that is in each list that it has. */
export interface PolicyRule {
  partitions: string[] | undefined;
  accounts: string[] | undefined;
  users: string[] | undefined;
  policy: Partial<Policy>;
}

/** Which jobs get the probe. A hub tells its site agents, which tell the task prolog. */
export const rollOutSchema = z.object({
  isEnabled: z.boolean(),
  /** Empty for all. */
  partitions: listOf(z.string().regex(/^[^\s\p{Cc}]{1,256}$/u)),
  /** Of those partitions' jobs. */
  percent: z.int().min(0).max(100),
});
export type RollOut = z.infer<typeof rollOutSchema>;

export interface SiteConfig extends RollOut {
  policy: Policy;
  rules: PolicyRule[];
  codeRule?: CodeRule | undefined;
}

export const DEFAULT_SITE: SiteConfig = {
  isEnabled: true,
  partitions: [],
  percent: 100,
  policy: { stallAfterMs: 60_000, action: 'observe', graceMs: 600_000, isDryRun: false },
  rules: [],
};

/** Every rule that holds changes the settings that it names, in the order of the file. */
export function policyFor({ policy, rules }: SiteConfig, user: string, job: Job | null): Policy {
  const isIn = (names: string[] | undefined, name?: string | null): boolean =>
    names?.includes(name ?? '') ?? true;
  const holding = rules.filter(
    ({ partitions, accounts, users }) =>
      isIn(partitions, job?.partition) && isIn(accounts, job?.account) && isIn(users, user),
  );
  return holding.reduce((all, rule) => ({ ...all, ...rule.policy }), policy);
}

/** As deploy/slurm/task-prolog decides it. */
export function isRolledOut(
  { isEnabled, partitions, percent }: RollOut,
  jobId: string,
  partition: string | null,
): boolean {
  const isInPartition = partitions.length === 0 || partitions.includes(partition ?? '');
  return isEnabled && isInPartition && (Number(jobId) * 37) % 100 < percent;
}
