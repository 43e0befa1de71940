/** Some series have two levels and take either on any night, as ranks land near each other or far apart. That is no step. */
const WITHIN_NOISES = 3;
/** One value at the other side's level may be a spike. */
const LEAST_STRAYS = 2;

interface Side {
  values: readonly number[];
  level: number;
}

function logChoose(count: number, chosen: number): number {
  let sum = 0;
  for (let index = 0; index < chosen; index++) sum += Math.log((count - index) / (index + 1));
  return sum;
}

/** The chance that two modes, taken at random, part as these sides do. It is 0 where the series shows no two modes. */
export function chanceAsModes(before: Side, after: Side, sigma: number): number {
  if (Math.abs(after.level - before.level) < 2 * WITHIN_NOISES * sigma) return 0;
  const isAt = ({ level }: Side, value: number): boolean => Math.abs(value - level) < WITHIN_NOISES * sigma;
  const countAt = (side: Side, values: readonly number[]): number =>
    values.filter((value) => isAt(side, value)).length;
  // The last two may be the beginning of a recovery.
  const since = after.values.filter((value, index, { length }) => index < length - 2 || !isAt(before, value));
  const [oldBefore, newBefore] = [countAt(before, before.values), countAt(after, before.values)];
  const [oldSince, newSince] = [countAt(before, since), countAt(after, since)];
  if (newBefore + oldSince < LEAST_STRAYS) return 0;
  return Math.exp(
    logChoose(oldBefore + newBefore, newBefore) +
      logChoose(oldSince + newSince, newSince) -
      logChoose(oldBefore + newBefore + oldSince + newSince, newBefore + newSince),
  );
}
