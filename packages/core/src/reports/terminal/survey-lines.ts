import type { Survey } from '../../attach/survey.ts';
import { formatRanks, nameRanks } from '../../formats/ranks.ts';
import { tableLines } from '../../formats/table.ts';
import { formatCount } from '../../formats/units.ts';
import { stackLines } from '../../stacks/tree.ts';

const MAX_GROUPS = 24;

/** What `attach` has seen. `isOnlyHere`: it has looked at one host. */
export function surveyLines(surveys: Survey[], problems: string[], isOnlyHere: boolean): string[] {
  return surveys.flatMap((survey, index) => [
    ...(index > 0 ? [''] : []),
    ...(surveys.length > 1
      ? [`Step ${survey.step} (${survey.launcherName}), ${survey.ranks[0]?.program}:`]
      : []),
    ...stepLines(survey, index === 0 ? problems : [], isOnlyHere),
  ]);
}

function stepLines(survey: Survey, problems: string[], isOnlyHere: boolean): string[] {
  const { summary, groups, oddRanks, unseenRanks, worldSize, notes, stacks, ranks } = survey;
  const whereElse = isOnlyHere ? 'ended, or on other hosts (give --hosts or --job)' : 'ended, or not started';
  const rows = groups
    .slice(0, MAX_GROUPS)
    .map((group) => [
      formatRanks(group.ranks),
      group.hosts,
      String(ranks.find(({ rank }) => rank === group.ranks[0])?.pid),
      group.doing,
    ]);
  return [
    summary,
    `Odd ranks: ${formatRanks(oddRanks) || 'none'}. Seen: ${formatCount(ranks.length)} of ${formatCount(worldSize)}.`,
    ...(unseenRanks.length > 0 ? [`Not seen: ${nameRanks(unseenRanks)}, ${whereElse}.`] : []),
    ...problems,
    ...notes,
    '',
    ...tableLines([['RANKS', 'HOSTS', 'FIRST PID', 'DOING'], ...rows]),
    '',
    ...stackLines(stacks),
  ];
}
