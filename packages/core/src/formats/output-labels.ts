/** Whether a launcher labels its ranks' output. A program's own lines can look like labels, so the lines never decide it. */

/** `[3] ` from Hydra, `3: ` from Slurm, and `[1,3]<stdout>:` from Open MPI. */
export type OutputLabels = 'hydra' | 'slurm' | 'open-mpi';

interface Launcher {
  labels: OutputLabels;
  name: RegExp;
  /** The key of a step whose ranks it started itself, and not through a script that runs another launcher. */
  stepKey: RegExp;
  asksForLabels: RegExp;
  takesOneValue: RegExp;
  takesTwoValues?: RegExp;
}

const LAUNCHERS: Launcher[] = [
  {
    labels: 'slurm',
    name: /(^|\/)srun$/,
    stepKey: /^slurm /,
    asksForLabels: /^(--label|-[KOuv]*l[KOuv]*)$/,
    takesOneValue:
      /^(-[ACDGJLMNcmnpqtwx]|--(account|chdir|constraint|cpu-bind|cpus-per-task|distribution|exclude|export|gpus|gres|job-name|mem|mpi|nodelist|nodes|ntasks|ntasks-per-node|partition|qos|reservation|time))$/,
  },
  {
    labels: 'hydra',
    name: /(^|\/)(mpirun|mpiexec)(\.\w+)?$/,
    stepKey: /^(hydra|host) /,
    asksForLabels: /^--?(l|prepend-rank)$/,
    takesOneValue:
      /^--?(n|np|ppn|f|hosts?|hostfile|machinefile|wdir|launcher|launcher-exec|bootstrap|iface|bind-to|map-by|g?envlist)$/,
    takesTwoValues: /^--?g?env$/,
  },
];

/**
 * Null where no line can be credited to a rank: a run's steps share its output, and each has its own rank 1. Open MPI's
 * label names the job and the stream, and so needs no option to vouch for it.
 */
export function outputLabelsOf(
  command: readonly string[],
  steps: ReadonlyMap<string, { key: string | null }>,
): OutputLabels | null {
  if (steps.size > 1) return null;
  const [step] = steps.values();
  const starters = LAUNCHERS.filter(({ stepKey }) => !step?.key || stepKey.test(step.key));
  return starters.find((launcher) => isAskedForLabels(launcher, command))?.labels ?? 'open-mpi';
}

/**
 * Only options before the program are the launcher's. Any word that is not known to be an option's value may be the program.
 * A launcher that starts another numbers those, and not the ranks.
 */
function isAskedForLabels(launcher: Launcher, command: readonly string[]): boolean {
  const start = command.findLastIndex((word) => LAUNCHERS.some(({ name }) => name.test(word)));
  if (!launcher.name.test(command[start] ?? '')) return false;
  for (let at = start + 1; at < command.length; at++) {
    const word = command[at] ?? '';
    if (launcher.asksForLabels.test(word)) return true;
    if (launcher.takesTwoValues?.test(word)) at += command[at + 1]?.includes('=') ? 1 : 2;
    else if (launcher.takesOneValue.test(word)) at++;
    else if (!/^(-.*[^-]|\d+)$/.test(word)) return false;
  }
  return false;
}
