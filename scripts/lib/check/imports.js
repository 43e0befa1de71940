/** Applies the rules of .dependency-cruiser.js to the TypeScript of a checkout. */
import { cruise } from 'dependency-cruiser';
import configuration, { NO_FOLDER_CYCLES, TEST_FILE } from '../../../.dependency-cruiser.js';
import { cyclesAmong, describeCycle } from './cycles.js';

/**
 * @param {string} baseDir
 * @param {string[]} files relative to it
 * @returns {Promise<string[]>}
 */
export async function importProblems(baseDir, files) {
  const { forbidden = [], options } = configuration;
  const { output } = await cruise(
    files,
    { ...options, baseDir, validate: true, ruleSet: { forbidden } },
    options?.enhancedResolveOptions,
  );
  if (typeof output === 'string') throw new Error(`dependency-cruiser gave a report, not a graph: ${output}`);
  return [
    ...output.summary.violations.map(
      ({ rule, from, to, cycle }) =>
        `${rule.name}: ${[from, ...(cycle?.map(({ name }) => name) ?? [to])].join(' -> ')}`,
    ),
    ...folderCycles(output.modules).map((cycle) => `no-folder-cycles: ${describeCycle(cycle)}`),
  ];
}

/**
 * An import joins the two entries of the deepest folder that holds both files. A cycle counts if a folder is on it.
 * @param {import('dependency-cruiser').IModule[]} modules
 */
function folderCycles(modules) {
  const [included, excluded] = [new RegExp(NO_FOLDER_CYCLES), new RegExp(`${TEST_FILE}|/testing/`)];
  const edges = modules
    .flatMap(({ source, dependencies }) => dependencies.map(({ resolved }) => [source, resolved]))
    .filter((files) => files.every((file) => included.test(file) && !excluded.test(file)))
    .map(([from = '', to = '']) => ({
      from: entryApartFrom(from, to),
      to: entryApartFrom(to, from),
      cause: `${from} imports ${to}`,
    }));
  return cyclesAmong(edges).filter((cycle) => cycle.some(({ from }) => from.endsWith('/')));
}

/**
 * The outermost folder of `file` that does not hold `other`, with a slash at its end, or else the file.
 * @param {string} file
 * @param {string} other
 */
function entryApartFrom(file, other) {
  const folders = [...file.matchAll(/\//g)].map(({ index }) => file.slice(0, index + 1));
  return folders.find((folder) => !other.startsWith(folder)) ?? file;
}
