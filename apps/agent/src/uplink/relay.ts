import type { RunEvent, RunMeta } from '@rankwatch/core';
import { RunFeed } from './run-feed.ts';
import type { ReportedRun, RunOrder } from './uplink.ts';

/** Passes on a run that a hub in this process diagnoses, with all of its hosts, to a hub that only shows it. */
export class Relay implements ReportedRun {
  readonly diagnosedBy = 'sender';
  readonly feed: RunFeed;
  readonly obey: (order: RunOrder) => void;

  constructor(meta: RunMeta, obey: (order: RunOrder) => void) {
    this.feed = new RunFeed(meta);
    this.obey = obey;
  }

  take(event: RunEvent): void {
    switch (event.type) {
      case 'samples':
        return void this.feed.relay(event.host, event);
      case 'host-silent':
        return void Object.assign(this.feed.relayed.get(event.host) ?? {}, { silent: true });
      case 'output':
        return this.feed.putOutput({ end: event.end, text: event.text });
      // Each hub keeps these for itself.
      case 'cursor':
      case 'round':
      case 'step':
      case 'note':
      case 'launched':
      case 'job':
        return;
      default:
        return this.feed.addFact(event);
    }
  }
}
