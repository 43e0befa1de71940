/**
 * @typedef {object} Edge
 * @property {string} from
 * @property {string} to
 * @property {string} cause the import or symbol that makes it
 */

/**
 * @param {Edge[]} edges
 * @returns {Edge[][]} for each set of nodes that all reach one another, the edges among them
 */
export function cyclesAmong(edges) {
  /** @type {Map<string, Set<string>>} */
  const reached = new Map();
  for (const { from, to } of edges) reached.set(from, (reached.get(from) ?? new Set()).add(to));
  // A set's iterator also visits what is added meanwhile.
  for (const nodes of reached.values())
    for (const node of nodes) reached.get(node)?.forEach((next) => nodes.add(next));

  const reaches = (/** @type {string} */ from, /** @type {string} */ to) => reached.get(from)?.has(to);
  /** @type {Edge[][]} */
  const cycles = [];
  for (const edge of edges.filter(({ from, to }) => from !== to && reaches(to, from))) {
    const cycle = cycles.find(([{ to } = edge]) => reaches(to, edge.to) && reaches(edge.to, to));
    if (cycle) cycle.push(edge);
    else cycles.push([edge]);
  }
  return cycles;
}

/**
 * Gives the steps with the fewest causes first, since those are the likeliest to run the wrong way.
 * @param {Edge[]} cycle
 */
export function describeCycle(cycle) {
  /** @type {Map<string, string[]>} */
  const steps = new Map();
  for (const { from, to, cause } of cycle)
    steps.set(`${from} -> ${to}`, [...(steps.get(`${from} -> ${to}`) ?? []), `    ${cause}`]);
  return [
    `cycle among ${[...new Set(cycle.map(({ from }) => from))].toSorted().join(', ')}`,
    ...[...steps]
      .toSorted(([, some], [, others]) => some.length - others.length)
      .flatMap(([step, causes]) => [`  ${step}`, ...causes]),
  ].join('\n');
}
