/** Which regressions are news: those that nobody has been told of, and those that have got worse since. */
import type { Announcement, Standing } from './records.ts';
import { LEAST_STEP } from './places.ts';
import { compareStamps, latestOf, slownessOf, type Stamp } from './tracks.ts';

/** With no step of its own, a level must have moved this far: less may be a spike in a level of few runs. */
const MUCH_WORSE = Math.log(1.5);
/** The start of such a step is known to the run. */
const LARGE_STEP = Math.log(1.2);
/** And that of this one to a few. */
const CLEAR_STEP = Math.log(1.12);
/** The sizes of one step are found on different nights, and dated up to this many runs apart. */
const RUNS_APART = { large: 1, further: 2, clear: 3, small: 8 };

export const lastRunOf = ({ sizes }: Pick<Standing, 'sizes'>): Stamp =>
  latestOf(sizes.map(({ last }) => last));

/** `runs` are the sweep's, oldest first. */
export function isNews(
  { sizes, unit }: Standing,
  told: Announcement | undefined,
  runs: readonly Stamp[],
): boolean {
  if (!told || sizes.every(({ since }) => compareStamps(since, told.through) > 0)) return true;
  const gapOf = (from: number, to: number): number => slownessOf(to, unit) - slownessOf(from, unit);
  const worstTold = Math.max(...told.sizes.map(({ before, after }) => gapOf(before, after)));
  const stepTold = latestOf(told.sizes.map(({ from }) => from));
  const later = runs.filter((run) => compareStamps(run, stepTold) > 0);
  return sizes.some(({ sizeBytes, before, after, since, worsened }) => {
    const known = told.sizes.find((size) => size.sizeBytes === sizeBytes);
    if (gapOf(known?.before ?? before, after) - worstTold >= MUCH_WORSE) return true;
    const isBack = compareStamps(since, told.through) > 0;
    const rise = gapOf(known && !isBack ? known.after : before, after);
    const apart = later.filter((run) => compareStamps(run, worsened ?? since) <= 0).length;
    if (rise >= LARGE_STEP) return apart > RUNS_APART.large;
    const kind = worsened ? 'further' : rise >= CLEAR_STEP ? 'clear' : 'small';
    return rise >= LEAST_STEP && apart > RUNS_APART[kind];
  });
}

export function announcementOf(standing: Standing): Announcement {
  const { cell, table, at, test, hardware, unit } = standing;
  const sizes = standing.sizes.map(({ sizeBytes, before, after, from }) => ({
    sizeBytes,
    before,
    after,
    from,
  }));
  return { cell, table, at, test, hardware, unit, through: lastRunOf(standing), sizes };
}
