/** Which regressions are news: those that nobody has been told of, and those that have got worse since. */
import type { Announcement, Standing } from './records.ts';
import { LEAST_STEP } from './steps.ts';
import { compareStamps, latestOf, slownessOf, type Stamp } from './tracks.ts';

/** Without a step of its own, a level must have moved this far: less may be only a better estimate. */
const MUCH_WORSE = Math.log(1.25);

export const lastRunOf = ({ sizes }: Pick<Standing, 'sizes'>): Stamp =>
  latestOf(sizes.map(({ last }) => last));

export function isNews({ sizes, unit }: Standing, told: Announcement | undefined): boolean {
  if (!told) return true;
  const gapOf = (from: number, to: number): number => slownessOf(to, unit) - slownessOf(from, unit);
  const worstTold = Math.max(...told.sizes.map(({ before, after }) => gapOf(before, after)));
  return sizes.some(({ sizeBytes, before, after, since, worsened }) => {
    if (compareStamps(since, told.through) > 0) return true;
    const known = told.sizes.find((size) => size.sizeBytes === sizeBytes);
    if (!known) return gapOf(before, after) - worstTold >= MUCH_WORSE;
    const hasStepped = worsened !== null && compareStamps(worsened, known.from) > 0;
    return gapOf(known.after, after) >= (hasStepped ? LEAST_STEP : MUCH_WORSE);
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
