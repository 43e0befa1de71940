/** What launchers and MPI libraries print when a rank dies. It follows the program's last words, and a finding says it already. */
import type { OutputLine } from './output-lines.ts';

/** Open MPI puts each of its messages between two of these. */
const RULE = '-'.repeat(74);
const BETWEEN_RULES =
  /^(Primary job |MPI_ABORT was invoked|(mpirun|mpiexec|orterun|prterun)\S* (noticed|detected|has exited))/;

const BANNER_LINES = [
  // Open MPI's handler of a crash, and its launcher.
  /^\[[^\s\]]+:\d+\] (\*\*\* (Process received|End of error)|Signal( code)?:|Failing at address|Associated errno|\[ ?\d+\] )/,
  /^\[[^\s\]]+:\d+\] (\d+ more process|Set MCA parameter "orte_base_help_aggregate")/,
  // UCX's handler of a crash.
  /^(\[[^\s\]]+ *: *\d+ *:\d+: *\d+\] Caught signal |==== backtrace \(tid: *\d+\) ====$|={33}$)/,
  /^ ?\d+ ( \S+\(\S*\) \[0x[\da-f]+\]$|0x[\da-f]{16} \S+\(\) )/,
  // Hydra.
  /^(={83}$|= {3}[A-Z]|YOUR APPLICATION TERMINATED|This typically refers to a problem|Please see the FAQ page)/,
  /^\[(mpiexec|proxy:[\d:]+)@/,
  // Slurm, but for the lines that say why: a finding knows only the signal.
  /^(srun|slurmstepd[\w.-]*): (?!.*(oom.kill|Out Of Memory|DUE TO ))/,
];

export function withoutBanners(lines: readonly OutputLine[]): OutputLine[] {
  let isBetweenRules = false;
  return lines.filter(({ text }, index) => {
    const wasBetweenRules = isBetweenRules;
    if (text === RULE) isBetweenRules = !isBetweenRules && BETWEEN_RULES.test(lines[index + 1]?.text ?? '');
    return !wasBetweenRules && !isBetweenRules && !BANNER_LINES.some((banner) => banner.test(text));
  });
}
