/** A run that site agents report to a hub, which coordinates it. Nobody started it through rankwatch. */
import * as z from 'zod';
import { nameSchema } from '../model/scalars.ts';
import type { RunState } from '../state/run-state.ts';

export const SITE_ORIGIN = 'site';

/** Whose ranks a site agent has, by the kernel's word and the scheduler's. */
export const siteOriginSchema = z.object({
  uid: z.uint32(),
  user: nameSchema.min(1),
  /** The number that Slurm's commands take. Null outside Slurm, where each step is a run. */
  jobId: z
    .string()
    .regex(/^\d{1,10}$/)
    .nullable(),
  /** The launcher's name for that step. */
  world: nameSchema.nullable(),
});
export type SiteOrigin = z.infer<typeof siteOriginSchema>;

/** Only such a run is subject to the site's policy. A mirror's log could claim anything. */
export function isSiteRun({ isMirror, attachments }: RunState): boolean {
  return !isMirror && attachments.has(SITE_ORIGIN);
}

export function siteOriginOf(run: RunState): SiteOrigin | undefined {
  return isSiteRun(run)
    ? siteOriginSchema.safeParse(run.attachments.get(SITE_ORIGIN)?.value).data
    : undefined;
}
