import type { Observation } from '../diagnosis/observation.ts';
import type { WaitingThread } from '../model/activity.ts';
import type { Advice } from '../model/advisory.ts';
import type { UnreceivedMessage } from './unreceived-messages.ts';

/** What the hosts' answers have shown of a step that keeps moving. */
export interface StepActivity {
  /** Over the tables that were read while their ranks moved. No proof or finding may rest on it. */
  observation: Observation;
  unreceived: UnreceivedMessage[];
  waitingThreads: WaitingThread[];
}

/** Pure. What it stops saying is withdrawn. */
export type Detector = (activity: StepActivity) => Advice[];
