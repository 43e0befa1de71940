export { createAgent, type Agent } from './agent.ts';
export { jobsOf, launcherIdsOf } from './attach/find-ranks.ts';
export { inspectRanks } from './attach/inspect.ts';
export { mpiCommand } from './bench/mpi-command.ts';
export { checkHost, type Check } from './host/checks.ts';
export {
  descendantsOf,
  identify,
  ignoresSignal,
  isInTerminalForeground,
  signalProcess,
  statusOf,
  type ProcessId,
} from './host/processes.ts';
export { isOnPath, outputOf } from './host/tools.ts';
export { readOrder, readWishes, writeStatus } from './jobs/job-folder.ts';
export { awaitEnd, endProcesses } from './runs/end-processes.ts';
export { SamplePace } from './runs/sample-pace.ts';
export type { WatchedRun } from './runs/watched-run.ts';
export { openUserFolder } from './segments/folder.ts';
export { standBy, type StandingAgent } from './stand-by.ts';
export { dialHub, type HubAddress } from './uplink/dial.ts';
export { Relay } from './uplink/relay.ts';
export { dialDoor, folderTagOf } from './uplink/ticket.ts';
export { Uplink, type RunOrder } from './uplink/uplink.ts';
export { visitRun } from './visits/visit.ts';
export { waitUntil } from './waiting.ts';
export { RunFeed } from './uplink/run-feed.ts';
