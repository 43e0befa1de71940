/** The command of a step that runs several programs, written as `mpirun` takes it: `ocean -n 3 : ice`. */

export const MAX_MPMD_PROGRAMS = 4;

function splitPrograms(command: readonly string[]): string[][] {
  const programs: string[][] = [[]];
  for (const word of command)
    if (word === ':') programs.push([]);
    else programs.at(-1)?.push(word);
  return programs.filter((words) => words.length > 0);
}

const nameOf = ([path = '']: readonly string[]): string => path.slice(path.lastIndexOf('/') + 1);

/** Adds the programs of `more` that `command` lacks. Hosts may keep one program in different folders, so only names count. */
export function joinCommands(command: readonly string[], more: readonly string[]): string[] {
  if (command.length === 0) return [...more];
  const names = splitPrograms(command).map(nameOf);
  const added = splitPrograms(more)
    .filter((words) => !names.includes(nameOf(words)))
    .slice(0, Math.max(0, MAX_MPMD_PROGRAMS - names.length));
  return [...command, ...added.flatMap((words) => [':', ...words])];
}
