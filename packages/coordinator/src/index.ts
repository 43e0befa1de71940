export { BenchCoordinator } from './bench/bench-coordinator.ts';
export { attachMpiRun, describeBenchmark, planBenchmark } from './bench/plan-benchmark.ts';
export { AgentSession, type Answer, type SessionHost } from './run/agent-session.ts';
export { Coordinator, type CoordinatorOptions } from './run/coordinator.ts';
export { HistoryWriter } from './run/history-writer.ts';
export type { LiveRun } from './run/live-run.ts';
export { Mirror } from './run/mirror.ts';
export { describeNewRun } from './run/new-run.ts';
