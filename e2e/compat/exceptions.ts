/** The only ways in which an answer may differ from the release's, besides added fields. Each needs a reason. */

/** These keep their type, and may change their value. What was stored, such as a finding's summary, is never here. */
const COMPOSED = [
  // The version of what agents and hub say to each other.
  /^body\.protocol$/,
  // English that is put together when it is asked for.
  /(^|\.)verdict\.sentence$/,
  /^error\.message$/,
  /^body\.error(\.message)?$/,
  /(^|\.)differences\.\d+\.text$/,
  /(^|\.)hostProblems\.\d+\.text$/,
  /^(data|stdout)\.failure$/,
];

/** In an answer that is new each time, these may be null, empty or missing. */
const VARYING = [
  // Optional, and given by some findings only.
  /\.evidence\.\*\.(view|quotesOutput|ranks)$/,
  /\.findings\.\*\.waiting$/,
  // They depend on the moment at which a running job is looked at. Those of stored runs are held to their values.
  /^data\.(detail|stack|stacks|socketPeers|current)(\.|$)/,
  /^data\.groups\.\*\.(call|site)$/,
  // They depend on the machine.
  /\.checks\.\*\.fix$/,
  /\.inventory\.(ports|providers|mpiLibraries)$/,
  /\.inventory$/,
];

/** These are estimated from a sweep's stored measurements, and a better estimate may differ by a thousandth. */
const ESTIMATED = [
  /(^|\.)regressions\.\d+\.(before|after|slowdown)$/,
  /^data\.points\.\d+\.level$/,
  /^data\.cells\.\d+\.reference\.\d+\.value$/,
];

export const isLikeEstimate = (path: string, released: unknown, today: unknown): boolean =>
  typeof released === 'number' &&
  typeof today === 'number' &&
  Math.abs(today / released - 1) < 0.001 &&
  ESTIMATED.some((pattern) => pattern.test(path));
export const mayChangeValue = (path: string): boolean => COMPOSED.some((pattern) => pattern.test(path));
export const mayBeAbsent = (path: string): boolean => VARYING.some((pattern) => pattern.test(path));
