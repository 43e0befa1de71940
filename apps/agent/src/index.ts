export { createAgent, type Agent } from './agent.ts';
export {
  descendantsOf,
  identify,
  isInTerminalForeground,
  signalProcess,
  statusOf,
  type ProcessId,
} from './host/processes.ts';
export { awaitEnd, endProcesses } from './runs/end-processes.ts';
export type { WatchedRun } from './runs/watched-run.ts';
export { openUserFolder } from './segments/folder.ts';
export { dialHub, type HubAddress } from './uplink/dial.ts';
export type { Uplink } from './uplink/uplink.ts';
