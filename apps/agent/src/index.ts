export { createAgent, type Agent } from './runs/agent.ts';
export { launchesOf } from './attach/find-ranks.ts';
export { readEnvironment } from './ranks/launched.ts';
export { inspectRanks } from './attach/inspect.ts';
export { callerSettings } from './bench/mpi-environment.ts';
export { checkHost, ok, problem, testJobProgram, warning, type Check } from './doctor/checks.ts';
export {
  descendantsOf,
  identify,
  ignoresSignal,
  isInTerminalForeground,
  signalProcess,
  statusOf,
  type ProcessId,
} from './host/processes.ts';
export { InventoryTeller } from './site/inventory-teller.ts';
export { isOnPath, outputOf } from './host/tools.ts';
export { awaitEnd, endProcesses } from './host/end-processes.ts';
export { SamplePace } from './runs/sample-pace.ts';
export type { WatchedRun } from './runs/watched-run.ts';
export { openUserFolder } from './segments/folder.ts';
export { readBuildId, readSymbols, symbolFilesIn } from './sites/symbol-files.ts';
export { ReportPace } from './site/report-pace.ts';
export { createSiteRunMeta } from './site/site-run.ts';
export { startSiteAgent } from './site/site-agent.ts';
export { askToSignIn, isAgentListening, readRollOut, siteFolder, socketIn } from './site/site-folder.ts';
export { standBy, type StandingAgent } from './stand-by.ts';
export { dialHub, type HubAddress } from './uplink/dial.ts';
export { waitUntil } from './host/waiting.ts';
export { queryJob } from './host/slurm.ts';
export { joinRun } from './joining/joined-run.ts';
export { dialCoordinator, folderTagOf, JOIN_TLS, keyForHost, secretOfHost } from './joining/keys.ts';
export { LaunchFolder } from './launches/launch-folder.ts';
export { HostReport } from './runs/host-report.ts';
export { Uplink, type ReportedRun, type RunMessage } from './uplink/uplink.ts';
export { readPortCounts } from './host/ports.ts';
export { listSocketInodes } from './host/sockets.ts';
export { SocketLinks } from './time/socket-links.ts';
export { loadTrafficReader } from '@rankwatch/native';
